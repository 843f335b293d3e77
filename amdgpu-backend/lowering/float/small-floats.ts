// The floats of 8, 6 and 4 bits, and the ue8m0 scale. Each is held in the low bits of an i8. All work in any mode.
import type { Builder } from "../../llvm/ir/builder.js";
import { f16, f32, i16, i8, shapedLike, type Value } from "../../llvm/ir/values.js";
import { HALF_NAN } from "./formats.js";
import { isNan, powerOfTwo } from "./operations.js";

interface SmallFormat {
  readonly exponent: number;
  readonly fraction: number;
  /** The encoding of the largest finite number. */
  readonly largest: number;
}

const FORMATS: Partial<Record<string, SmallFormat>> = {
  e5m2: { exponent: 5, fraction: 2, largest: 0x7b },
  e4m3: { exponent: 4, fraction: 3, largest: 0x7e },
  e3m2: { exponent: 3, fraction: 2, largest: 0x1f },
  e2m3: { exponent: 2, fraction: 3, largest: 0x1f },
  e2m1: { exponent: 2, fraction: 1, largest: 0x07 },
};

function formatNamed(name: string): SmallFormat & { readonly bias: number; readonly sign: number } {
  const format = FORMATS[name];
  if (!format) throw new Error(`${name} is not a small float`);
  return { ...format, bias: 2 ** (format.exponent - 1) - 1, sign: 1 << (format.exponent + format.fraction) };
}

/** To f16, which holds every value exactly. Takes a vector too. */
export function widenSmall(ir: Builder, value: Value, name: string): Value {
  const { exponent, fraction, bias, sign } = formatNamed(name);
  const halves = shapedLike(value.type, f16);
  const bits = ir.resize(value, shapedLike(value.type, i16));
  if (name === "e5m2") return ir.bitcast(ir.shl(bits, 8), halves);
  const magnitude = ir.and(bits, sign - 1);
  const placed = ir.or(ir.shl(magnitude, 10 - fraction), ir.shl(ir.and(bits, sign), 15 - exponent - fraction));
  const rebiased = ir.binary("fmul", ir.bitcast(placed, halves), powerOfTwo(halves, 15 - bias));
  return name === "e4m3" ? ir.select(ir.icmp("eq", magnitude, sign - 1), HALF_NAN, rebiased) : rebiased;
}

/** From f32, to nearest and `.satfinite`. NaN gives all ones but the sign: NaN, or else the largest number. */
export function narrowToSmall(ir: Builder, value: Value, name: string): Value {
  const { fraction, bias, sign, largest } = formatNamed(name);
  const dropped = 23 - fraction;
  const rebias = (127 - bias) << 23;
  const bits = ir.bits(value);
  const magnitude = ir.min(ir.and(bits, 0x7fffffff), (largest << dropped) + rebias);
  const binade = ir.max(ir.and(magnitude, 0x7f800000), rebias + (1 << 23));
  // The last place of this power of two is the format's, so the addition rounds, and leaves the significand there.
  const carrier = ir.bitcast(ir.add(binade, dropped << 23), f32);
  const significand = ir.bits(ir.binary("fadd", ir.bitcast(magnitude, f32), carrier));
  const code = ir.add(ir.lshr(ir.sub(binade, rebias + (1 << 23)), dropped), significand);
  return ir.resize(ir.select(isNan(ir, value), sign - 1, ir.or(code, ir.and(ir.ashr(bits, 31), sign))), i8);
}

/** An f32's magnitude as a power of two from 2^-127 up. 255 is NaN, and what overflows unless `staysFinite`. */
export function narrowToScale(ir: Builder, value: Value, roundsUp: boolean, staysFinite: boolean): Value {
  const magnitude = ir.and(ir.bits(value), 0x7fffffff);
  const raised = roundsUp ? ir.select(ir.icmp("ugt", magnitude, 0x400000), ir.add(magnitude, 0x7fffff), 0) : magnitude;
  return ir.resize(ir.select(isNan(ir, value), 255, ir.min(ir.lshr(raised, 23), staysFinite ? 254 : 255)), i8);
}

/** To bf16. Takes a vector too. */
export function widenScale(ir: Builder, value: Value): Value {
  const exponent = ir.resize(value, shapedLike(value.type, i16));
  return ir.select(ir.icmp("eq", exponent, 255), HALF_NAN, ir.max(ir.shl(exponent, 7), 0x40));
}
