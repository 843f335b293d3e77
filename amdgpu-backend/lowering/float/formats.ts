// Conversions among f16, bf16, f32 and f64, and from integers. A bf16 is an i16.
import type { Builder } from "../../llvm/ir/builder.js";
import { f16, f32, FALSE, i16, i32, shapedLike, type Type, type Value, vector } from "../../llvm/ir/values.js";
import { eachElement, encoding, fabs, fractionBits, isNan, isNegative } from "./operations.js";
import { fromNearest, fromTruncated, type PtxRounding, type Rounding, roundsAway } from "./rounding.js";
import { neverSubnormal } from "./subnormals.js";

/** The NaN that NVIDIA's hardware makes, in both f16 and bf16. */
export const HALF_NAN = 0x7fff;

export function isBf16({ type }: Value): boolean {
  return (type.element ?? type) === i16;
}

/** To f32, exactly and in any mode. Takes a vector too. */
export function widenBf16(ir: Builder, value: Value): Value {
  return eachElement(ir, [value], (each) => ir.bitcast(ir.shl(ir.resize(each, i32), 16), f32));
}

/** The bf16 of an f32 that needs no rounding. */
export function upperHalf(ir: Builder, value: Value): Value {
  return ir.resize(ir.lshr(encoding(ir, value), 16), shapedLike(value.type, i16));
}

/** From f32, in any mode. Takes a vector too. */
export function narrowToBf16(ir: Builder, value: Value, rounding: PtxRounding = "rn"): Value {
  return eachElement(ir, [value], (each) =>
    upperHalf(ir, ir.select(isNan(ir, each), HALF_NAN << 16, roundAbove(ir, each, 16, rounding))),
  );
}

/** The bits of an f32 that is no NaN, rounded above the lowest `count`, which are left as junk. */
export function roundAbove(ir: Builder, value: Value, count: number, rounding: PtxRounding): Value {
  const bits = ir.bits(value);
  const half = 1 << (count - 1);
  switch (rounding) {
    case "rz":
      return bits;
    case "rn":
      return ir.add(ir.add(bits, ir.and(ir.lshr(bits, count), 1)), half - 1);
    default:
      return ir.add(bits, ir.select(roundsAway(ir, value, rounding), 2 * half - 1, 0));
  }
}

/** An f16, a bf16 or a wider float, to f32 or f64. */
export function widen(ir: Builder, value: Value, type: Type = f32): Value {
  const native = isBf16(value) ? widenBf16(ir, value) : value;
  const wide = ir.cast("fpext", native, shapedLike(value.type, type));
  return wide === native ? wide : neverSubnormal(wide);
}

/** Two f32 values to f16, toward zero. */
export function truncatePair(ir: Builder, low: Value, high: Value): Value {
  return ir.intrinsic(vector(f16, 2), "amdgcn.cvt.pkrtz", low, high);
}

/** From f32, in any mode. */
export function narrowToF16(ir: Builder, value: Value, rounding: Rounding = "rn"): Value {
  // Opaque, or LLVM would fuse it with a multiplication before it, and lose that one's rounding. The intrinsics meant
  // for this abort in LLVM 22: arithmetic.fence on a uniform value, and fptrunc.round in a high register.
  if (rounding === "rn") return ir.cast("fptrunc", ir.opaque(value), f16);
  const truncated = ir.extract(truncatePair(ir, value, value), 0);
  const differs = ir.icmp("ne", ir.bits(widen(ir, truncated)), ir.bits(value));
  return fromTruncated(ir, truncated, ir.and(differs, ir.not(isNan(ir, value))), rounding);
}

/** From f64. */
export function narrowToF32(ir: Builder, value: Value, rounding: Rounding): Value {
  const nearest = ir.cast("fptrunc", value, f32);
  if (rounding === "rn") return nearest;
  const [rounded, exact] = [fabs(ir, widen(ir, nearest, value.type)), fabs(ir, value)];
  return fromNearest(ir, nearest, ir.fcmp("ogt", rounded, exact), ir.fcmp("olt", rounded, exact), rounding);
}

/** To f32 or f64. */
export function integerToFloat(ir: Builder, value: Value, signed: boolean, type: Type, rounding: Rounding): Value {
  const { bits } = value.type;
  const precision = fractionBits(type) + 1;
  const convert = (integer: Value): Value => ir.cast(signed ? "sitofp" : "uitofp", integer, type);
  if (rounding === "rn" || bits <= precision) return neverSubnormal(convert(value));
  const magnitude = signed ? ir.intrinsic(value.type, "abs", value, FALSE) : value;
  const zeros = ir.min(ir.intrinsic(value.type, "ctlz", magnitude, FALSE), bits - precision);
  const excess = ir.and(magnitude, ir.lshr((1n << BigInt(bits - precision)) - 1n, zeros));
  const size = ir.cast("uitofp", ir.xor(magnitude, excess), type);
  const truncated = signed ? ir.select(ir.icmp("slt", value, 0), ir.fneg(size), size) : size;
  return neverSubnormal(fromTruncated(ir, truncated, ir.icmp("ne", excess, 0), rounding));
}

/** `.relu`: +0 for a float with its sign set, unless it is NaN. It works in any mode. */
export function relu(ir: Builder, value: Value): Value {
  return ir.select(isNegative(ir, value), 0, value);
}
