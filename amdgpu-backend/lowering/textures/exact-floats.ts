// The sampler's fixed point as the short cuts compute it: in floats, where that is cheaper and no step has over 24 bits.
import type { Builder } from "../../llvm/ir/builder.js";
import { f32, i32, i64, type Value } from "../../llvm/ir/values.js";
import { fma, literal } from "../float/operations.js";
import { FULL_WEIGHT, LEAST_NORMALIZED_BITS, type Span, WEIGHT_BITS } from "./coordinates.js";

/** NVIDIA rounds a blend of normalised integers to 16 bits. */
const LARGEST_FRACTION = 0xffff;

const times = (ir: Builder, value: Value, factor: number): Value =>
  factor === 1 ? value : ir.binary("fmul", value, literal(f32, factor));
const floor = (ir: Builder, value: Value): Value => ir.intrinsic(f32, "floor", value);

/** Rounds a normalised coordinate down. */
export function toFixedPoint(ir: Builder, coordinate: Value): Value {
  const unit = 2 ** LEAST_NORMALIZED_BITS;
  // This makes a negative subnormal count as zero.
  const bias = literal(f32, unit * 2 ** -126 * (1 - 2 ** -23));
  return times(ir, floor(ir, fma(ir, coordinate, literal(f32, unit), bias)), 1 / unit);
}

/** Between zero and `most`. NaN counts as zero. */
export function clamped(ir: Builder, value: Value, most: Value): Value {
  return ir.intrinsic(f32, "amdgcn.fmed3", value, literal(f32, 0), most);
}

/** With `bits` of fraction. The chip gives zero for NaN, which to LLVM would be poison. */
export function toUnsigned(ir: Builder, value: Value, bits: number): Value {
  return ir.freeze(ir.cast("fptoui", times(ir, value, 2 ** bits), i32));
}

/** A fraction of an integer, plus `offset`, rounded down. */
export function fractionOf(ir: Builder, fraction: Value, whole: Value, offset = 0): Value {
  const product = ir.mul(ir.resize(toUnsigned(ir, fraction, 32), i64), ir.resize(whole, i64));
  return ir.resize(ir.lshr(ir.add(product, offset * 2 ** 32), 32), i32);
}

/** Where the position is clamped, the second texel has no weight, and so it may always wrap. */
export function spanOf(ir: Builder, centred: Value, last: Value): Span {
  const first = ir.ashr(centred, WEIGHT_BITS);
  const high = ir.select(ir.icmp("eq", first, last), 0, ir.add(first, 1));
  return { low: ir.min(first, last), high, weight: ir.and(centred, FULL_WEIGHT - 1) };
}

/** Those of filter.ts for a total of `FULL_WEIGHT`, each times `scale`. */
export function quadWeights(ir: Builder, right: Value, lower: Value, scale: Value): Value[] {
  const [x, y] = [ir.cast("uitofp", right, f32), ir.cast("uitofp", lower, f32)];
  const last = ir.binary("fmul", floor(ir, fma(ir, times(ir, x, 1 / FULL_WEIGHT), y, literal(f32, 0.5))), scale);
  const rest = (total: Value, taken: Value): Value => fma(ir, total, scale, ir.fneg(taken));
  const third = rest(y, last);
  return [rest(ir.binary("fsub", literal(f32, FULL_WEIGHT), x), third), rest(x, last), third, last];
}

/** Rounds down, and divides by `LARGEST_FRACTION`. Each of the quotients is rounded correctly. */
export function toFraction(ir: Builder, blend: Value): Value {
  const whole = floor(ir, blend);
  return fma(ir, whole, literal(f32, 2 ** -16), times(ir, whole, 1 / LARGEST_FRACTION - 2 ** -16));
}
