// Arithmetic on f32 and f64 in any rounding: the hardware gives the nearest result, and the sign of its error says
// whether to step to a neighbour. An fma gives that sign even when the error underflows, as the sign of its zero.
import type { Builder } from "../../llvm/ir/builder.js";
import type { Value } from "../../llvm/ir/values.js";
import {
  CLASS,
  encoding,
  exponentBias,
  fabs,
  fma,
  fractionBits,
  isClass,
  isNegative,
  one,
  powerOfTwo,
  signBit,
} from "./operations.js";
import { fromNearest, type PtxRounding, step } from "./rounding.js";
import { flush, zeroIf } from "./subnormals.js";

/** An operation that changes sign with its two terms. */
interface Summation {
  nearest(x: Value, y: Value): Value;
  /** Whether `result`, the nearest, is greater than the exact sum. */
  exceeds(x: Value, y: Value, result: Value): Value;
}

export function sum(ir: Builder, a: Value, b: Value, rounding: PtxRounding): Value {
  return directed(ir, a, b, rounding, {
    nearest: (x, y) => ir.binary("fadd", x, y),
    // Taking away the larger term is exact, and taking away the other cannot say the opposite.
    exceeds: (x, y, result) =>
      ir.or(ir.fcmp("ogt", ir.binary("fsub", result, x), y), ir.fcmp("ogt", ir.binary("fsub", result, y), x)),
  });
}

export function fusedSum(ir: Builder, a: Value, b: Value, c: Value, rounding: PtxRounding): Value {
  return directed(ir, a, c, rounding, {
    nearest: (x, y) => fma(ir, x, b, y),
    exceeds: (x, y, result) => {
      if (isModerate(c)) return exceedsFused(ir, x, b, y, result);
      const scale = safeScale(ir, y, result);
      const scaled = (value: Value): Value => ir.binary("fmul", value, scale);
      return exceedsFused(ir, scaled(x), b, scaled(y), scaled(result));
    },
  });
}

export function product(ir: Builder, a: Value, b: Value, rounding: PtxRounding): Value {
  const nearest = ir.binary("fmul", a, b);
  if (rounding === "rn") return nearest;
  const [isBelow, isAbove] = compareProduct(ir, a, b, nearest);
  return fromNearest(ir, nearest, isAbove, isBelow, rounding);
}

export function quotient(ir: Builder, a: Value, b: Value, rounding: PtxRounding): Value {
  const nearest = ir.binary("fdiv", a, b);
  return rounding === "rn" ? nearest : fromNearest(ir, nearest, ...compareProduct(ir, nearest, b, a), rounding);
}

/** An f32 quotient under `.ftz`, in any mode. */
export function flushedQuotient(ir: Builder, dividend: Value, divisor: Value, rounding: PtxRounding): Value {
  // LLVM's sequence for a division leaves flush mode for a while.
  const [a, b] = [flush(ir, dividend), flush(ir, divisor)];
  // No quotient lies close enough below a power of two to be rounded up to it.
  const isTiny = ir.fcmp("olt", ir.binary("fmul", fabs(ir, a), powerOfTwo(a.type, 126)), fabs(ir, b));
  return zeroIf(ir, isTiny, quotient(ir, a, b, rounding));
}

export function squareRoot(ir: Builder, a: Value, rounding: PtxRounding): Value {
  const nearest = ir.intrinsic(a.type, "sqrt", a);
  return rounding === "rn" ? nearest : fromNearest(ir, nearest, ...compareProduct(ir, nearest, nearest, a), rounding);
}

/** Whether the exact |a * b| is greater than |c|, and whether it is less. */
function compareProduct(ir: Builder, a: Value, b: Value, c: Value): [greater: Value, less: Value] {
  const [x, y, z] = [fabs(ir, a), fabs(ir, b), fabs(ir, c)];
  return [isNegative(ir, fma(ir, ir.fneg(x), y, z)), isNegative(ir, fma(ir, x, y, ir.fneg(z)))];
}

function directed(ir: Builder, x: Value, y: Value, rounding: PtxRounding, summation: Summation): Value {
  // Mirroring also gives terms that cancel the -0 that they have when rounded down.
  if (rounding === "rm") return ir.fneg(directed(ir, ir.fneg(x), ir.fneg(y), "rp", summation));
  const nearest = summation.nearest(x, y);
  if (rounding === "rn") return nearest;
  const bits = encoding(ir, nearest);
  if (rounding === "rz") {
    const sign = ir.and(bits, signBit(bits.type));
    const flipped = (term: Value): Value => ir.bitcast(ir.xor(encoding(ir, term), sign), term.type);
    return step(ir, nearest, "sub", summation.exceeds(flipped(x), flipped(y), fabs(ir, nearest)));
  }
  const isLow = summation.exceeds(ir.fneg(x), ir.fneg(y), ir.fneg(nearest));
  const upward = ir.or(ir.ashr(bits, bits.type.bits - 1), 1);
  return ir.bitcast(ir.add(bits, ir.select(isLow, upward, 0)), nearest.type);
}

/**
 * With c - result = gap - slip exactly, the error is a * b + gap - slip. Rounding a * b + gap keeps its order with
 * slip, and is exact whenever it gives a slip that is not zero.
 */
function exceedsFused(ir: Builder, a: Value, b: Value, c: Value, result: Value): Value {
  const gap = ir.binary("fsub", c, result);
  const slip = ir.select(
    ir.fcmp("ogt", fabs(ir, c), fabs(ir, result)),
    ir.binary("fadd", ir.binary("fsub", gap, c), result),
    ir.binary("fsub", ir.binary("fadd", gap, result), c),
  );
  const rest = fma(ir, a, b, gap);
  return ir.or(ir.fcmp("olt", rest, slip), ir.and(ir.fcmp("ueq", slip, 0), isNegative(ir, rest)));
}

/** A power of two that keeps `exceedsFused` from underflow and overflow. */
function safeScale(ir: Builder, c: Value, result: Value): Value {
  const { type } = c;
  // Enough for every bit of a product, yet a subnormal's partner cannot overflow.
  const lift = 2 * fractionBits(type) + 4;
  const size = ir.binary("fadd", fabs(ir, c), fabs(ir, result));
  const isTiny = ir.fcmp("olt", size, powerOfTwo(type, lift + 3 - exponentBias(type)));
  const overflows = isClass(ir, ir.binary("fsub", c, result), CLASS.infinite);
  return ir.select(isTiny, powerOfTwo(type, lift), ir.select(overflows, powerOfTwo(type, -2), one(type)));
}

/** Whether an addend is a constant that needs no scale, as in CUDA's expf. */
function isModerate({ type, constant = 0n }: Value): boolean {
  const exponent = Number((constant & (signBit(type) - 1n)) >> BigInt(fractionBits(type))) - exponentBias(type);
  return Math.abs(exponent) < 64;
}
