// Unsigned 32-bit division, by a reciprocal. LLVM expands its own too late for divisions to share one.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, FALSE, i32, i64, TRUE, type Value } from "../../llvm/ir/values.js";
import { literal } from "../float/operations.js";
import type { Division } from "./long-division.js";

/** 2^32, less enough that the estimate is low whichever way v_rcp_f32 errs by its one unit. */
const SCALE = 2 ** 32 - 2 ** 10;

export function magnitudeOf(ir: Builder, value: Value, signed: boolean): Value {
  return signed ? ir.intrinsic(value.type, "abs", value, FALSE) : value;
}

export function divisorOf(ir: Builder, value: Value, signed: boolean): Value {
  return ir.max(magnitudeOf(ir, value, signed), 1);
}

function multiplyHigh(ir: Builder, a: Value, b: Value): Value {
  return ir.resize(ir.lshr(ir.mul(ir.resize(a, i64), ir.resize(b, i64)), 32), i32);
}

/**
 * Below 2^32 / divisor by one at most, as a trial of every divisor shows. For `smallDividends`, which are at most 2^31,
 * two will do. `divisor` must not be zero.
 */
export function reciprocalOf(ir: Builder, divisor: Value, smallDividends: boolean): Value {
  const inverse = ir.intrinsic(f32, "amdgcn.rcp", ir.cast("uitofp", divisor, f32));
  // The maximum also makes LLVM move a uniform estimate to the scalar unit once, and not for each use.
  const estimate = ir.max(ir.cast("fptoui", ir.binary("fmul", inverse, literal(f32, SCALE)), i32), 1);
  const errorOf = (reciprocal: Value): Value => ir.mul(ir.sub(0, divisor), reciprocal);
  const refined = ir.add(estimate, multiplyHigh(ir, estimate, errorOf(estimate)));
  return smallDividends ? refined : ir.add(refined, ir.resize(ir.icmp("ugt", errorOf(refined), divisor), i32));
}

/**
 * The same, for a divisor that all lanes share. Such a one is often a power of two, like many sizes of tensors and tiles.
 * Then the scalar unit has the answer from a shift, and need not wait for the vector unit.
 */
export function uniformReciprocalOf(ir: Builder, divisor: Value, smallDividends: boolean): Value {
  const reciprocal = ir.stackSlot(i32);
  const zeros = ir.intrinsic(i32, "cttz", divisor, TRUE);
  reciprocal.set(ir.lshr(constant(i32, -1), zeros));
  // LLVM would make a test of the population count into a saturating subtraction, which only the vector unit has.
  const hasManyBits = ir.icmp("ne", ir.lshr(divisor, zeros), 1);
  ir.when(hasManyBits, () => reciprocal.set(reciprocalOf(ir, divisor, smallDividends)));
  return reciprocal.get();
}

export function wordDivision(
  ir: Builder,
  dividend: Value,
  divisor: Value,
  reciprocal: Value,
  seemsUniform: boolean,
): Division {
  const quotient = multiplyHigh(ir, dividend, reciprocal);
  // That is short by one at most. If the two corrections shared a test, LLVM might carry it from block to block, and
  // then go on with a uniform quotient in the vector unit.
  const remainder = ir.sub(dividend, ir.mul(quotient, divisor));
  return {
    quotient: (seemsUniform ? correctedByChoice : correctedByCarry)(ir, { quotient, remainder }, divisor),
    remainder: ir.min(remainder, ir.sub(remainder, divisor)),
  };
}

function correctedByCarry(ir: Builder, { quotient, remainder }: Division, divisor: Value): Value {
  return ir.add(quotient, ir.resize(ir.icmp("uge", remainder, divisor), i32));
}

/** One instruction longer. But LLVM may take a carry or a borrow to the vector unit, and never a uniform choice. */
function correctedByChoice(ir: Builder, { quotient, remainder }: Division, divisor: Value): Value {
  return ir.select(ir.icmp("uge", ir.shielded(remainder), divisor), ir.shielded(ir.add(quotient, 1)), quotient);
}
