// Rounding to a float from its neighbours. The encodings of one sign are in order, through subnormals up to infinity.
import type { Builder } from "../../llvm/ir/builder.js";
import type { Value } from "../../llvm/ir/values.js";
import { encoding } from "./operations.js";

export type PtxRounding = "rn" | "rz" | "rm" | "rp";
/** After rounding to odd, rounding to a format at least two bits narrower is as good as rounding once. */
export type Rounding = PtxRounding | "odd";
export type Directed = Exclude<Rounding, "rn">;

export function roundingOf(modifier: string | undefined): PtxRounding {
  return modifier === "rz" || modifier === "rm" || modifier === "rp" ? modifier : "rn";
}

/** Whether `.rm` or `.rp` takes this float away from zero. */
export function roundsAway(ir: Builder, value: Value, rounding: "rm" | "rp"): Value {
  return ir.icmp(rounding === "rm" ? "slt" : "sge", encoding(ir, value), 0);
}

/** Moves a float to the next magnitude up or down, where `condition` holds. */
export function step(ir: Builder, value: Value, direction: "add" | "sub", condition: Value): Value {
  const bits = encoding(ir, value);
  return ir.bitcast(ir[direction](bits, ir.resize(condition, bits.type)), value.type);
}

/** From the result rounded toward zero. */
export function fromTruncated(ir: Builder, truncated: Value, isInexact: Value, rounding: Directed): Value {
  if (rounding === "rz") return truncated;
  if (rounding !== "odd") return step(ir, truncated, "add", ir.and(isInexact, roundsAway(ir, truncated, rounding)));
  const bits = encoding(ir, truncated);
  return ir.bitcast(ir.or(bits, ir.resize(isInexact, bits.type)), truncated.type);
}

/** From the nearest result, and whether its magnitude is above or below the exact one. */
export function fromNearest(ir: Builder, nearest: Value, isAbove: Value, isBelow: Value, rounding: Directed): Value {
  return fromTruncated(ir, step(ir, nearest, "sub", isAbove), ir.or(isAbove, isBelow), rounding);
}
