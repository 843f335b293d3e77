// `.ftz`. The hardware keeps f16 and f64 subnormals, and treats those of f32 as the pass `denormal-mode` chose.
import { Gaps } from "../../analysis/gaps.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, makeValue, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction } from "../per-function.js";
import {
  CLASS,
  copySign,
  exponentBias,
  fabs,
  fractionBits,
  isClass,
  powerOfTwo,
  signBit,
  widthOf,
} from "./operations.js";

/** Notes that a value cannot be subnormal, which spares flushing it again. */
export function neverSubnormal(value: Value): Value {
  const { type, text, constant, origin } = value;
  return makeValue(type, text, { constant, origin, isNeverSubnormal: true });
}

/** A zero of the same sign in place of a subnormal, in any mode. Takes f16, f32, f64 and vectors of them. */
export function flush(ir: Builder, value: Value): Value {
  const { type } = value;
  if (value.isNeverSubnormal) return value;
  if (value.constant === undefined) return zeroIf(ir, isClass(ir, value, CLASS.subnormal), value);
  const sign = value.constant & signBit(type);
  return (value.constant - sign) >> BigInt(fractionBits(type)) ? value : constant(type, sign);
}

/** Keeps only the sign where `isTiny`, which must hold for every subnormal. */
export function zeroIf(ir: Builder, isTiny: Value, value: Value): Value {
  return neverSubnormal(ir.select(isTiny, copySign(ir, constant(value.type, 0), value), value));
}

export function hardwareFlushes({ fn }: InstructionContext, { type }: Value): boolean {
  return fn.flushesSubnormals && (type.element ?? type) === f32;
}

const gapsOf = perFunction(({ mir }) => new Gaps(mir));

/** Undefined unless the instruction must flush f32 values itself. */
function gapsFor({ fn, modifiers }: InstructionContext): Gaps | undefined {
  return modifiers.ftz && modifiers.type === "f32" && !fn.flushesSubnormals ? gapsOf(fn) : undefined;
}

/** A source's value, with a note if it needs no flushing. */
export function notedSource(context: InstructionContext, index: number, value: Value): Value {
  return gapsFor(context)?.isNeverSubnormal(context.operand(index)) ? neverSubnormal(value) : value;
}

/** The same for the result of a sum or product. */
export function notedResult(context: InstructionContext, value: Value): Value {
  return gapsFor(context)?.neverUnderflows(context.instruction) ? neverSubnormal(value) : value;
}

/** Applies the instruction's `.ftz` to an operand of a floating-point operation. */
export function flushOperand(context: InstructionContext, value: Value): Value {
  // LLVM folds some operations on constants without regard to the mode.
  const isLeftToHardware = hardwareFlushes(context, value) && value.constant === undefined;
  return context.modifiers.ftz && !isLeftToHardware ? flush(context.ir, value) : value;
}

/** Applies the instruction's `.ftz` to a result. */
export function flushResult(context: InstructionContext, value: Value): Value {
  const { ir, modifiers } = context;
  if (!modifiers.ftz || value.isNeverSubnormal) return value;
  // This costs nothing after an operation, and stands in for one that LLVM removes, such as x * 1.
  return hardwareFlushes(context, value)
    ? neverSubnormal(ir.intrinsic(value.type, "canonicalize", value))
    : flush(ir, value);
}

/**
 * Applies `.ftz` to a result that may have been rounded up to the smallest normal number. NVIDIA's hardware rounds to
 * full precision and then flushes, so the same operation, made to give twice as much, decides.
 */
export function flushByDouble(ir: Builder, value: Value, doubled: Value): Value {
  const { type } = value;
  const isTiny = ir.fcmp("olt", fabs(ir, doubled), powerOfTwo(type, 2 - exponentBias(type)));
  // Only the range of f16 is so short that a subnormal can come of an operand too large to double.
  return zeroIf(ir, widthOf(type) === 16 ? ir.or(isTiny, isClass(ir, value, CLASS.subnormal)) : isTiny, value);
}
