import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import convert from "../../../ptx-frontend/instructions/convert.js";
import { type PtxType, typeNamed } from "../../../ptx-frontend/types.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, f64, i16, i32, i64, i8, int, type Value } from "../../llvm/ir/values.js";
import * as formats from "../float/formats.js";
import { CLASS, copySign, extreme, fabs, isClass, isNan, literal, saturate, twice } from "../float/operations.js";
import { roundingOf } from "../float/rounding.js";
import { narrowToScale, narrowToSmall, widenScale, widenSmall } from "../float/small-floats.js";
import { flush, flushByDouble, flushOperand, flushResult, neverSubnormal } from "../float/subnormals.js";
import type { InstructionContext } from "../instruction-context.js";
import { signExtended } from "../integer/sign-bytes.js";
import { variationOf } from "../per-function.js";
import { lowering } from "../rules.js";
import { irType } from "../value-types.js";

const TO_WHOLE: Partial<Record<string, string>> = { rni: "roundeven", rzi: "trunc", rmi: "floor", rpi: "ceil" };

/** The largest finite numbers, as the bits of an f32. */
const LARGEST: Partial<Record<string, number>> = { f16: 0x477fe000, bf16: 0x7f7f0000, tf32: 0x7f7fe000 };

const TF32_BITS = -1 << 13;

function destination({ modifiers }: InstructionContext): PtxType {
  return typeNamed(modifiers.to);
}

/** Limits an integer to the range of `to`, in its own width. */
function clamp(ir: Builder, value: Value, signed: boolean, to: PtxType): Value {
  const toSigned = to.kind === "signed";
  const digits = to.bits - Number(toSigned);
  const narrows = digits < value.type.bits - Number(signed);
  const limit = 1n << BigInt(digits);
  const raised = signed && (narrows || !toSigned) ? ir.max(value, toSigned ? -limit : 0, true) : value;
  return narrows ? ir.min(raised, limit - 1n, signed) : raised;
}

function withSat({ ir, modifiers }: InstructionContext, value: Value): Value {
  return modifiers.sat ? saturate(ir, value) : value;
}

/** The source, rounded to a whole number. A bf16 comes back as f32. */
function whole(context: InstructionContext): Value {
  const { ir, modifiers, a } = context;
  const native = formats.isBf16(a) ? formats.widenBf16(ir, a) : a;
  const operand = isDirected(modifiers.whole) ? flushOperand(context, native) : native;
  return neverSubnormal(ir.intrinsic(native.type, TO_WHOLE[modifiers.whole ?? ""] ?? "", operand));
}

/** Whether a subnormal can round to another whole number than zero. */
function isDirected(rounding: string | undefined): boolean {
  return rounding === "rmi" || rounding === "rpi";
}

/** The hardware's conversions saturate and give 0 for a NaN, as PTX's do. LLVM has no way to ask for just those. */
function toWord(context: InstructionContext, signed: boolean): Value {
  const { ir, fn, a } = context;
  // A result that is out of range is poison, but LLVM cannot act on that for an opaque value. Such a value is never scalar.
  if (a.constant === undefined && variationOf(fn).mayVary(context.operand(0)))
    return ir.freeze(ir.cast(signed ? "fptosi" : "fptoui", ir.opaque(roundedUnless(context, "rzi")), i32));
  // Unlike fptosi.sat, lrint needs no comparisons.
  return ir.intrinsic(i32, signed ? "lrint" : "fptoui.sat", roundedUnless(context, signed ? "rni" : "rzi"));
}

/** The source as a whole f32 or f64, unless its conversion rounds as the instruction does. */
function roundedUnless(context: InstructionContext, rounding: string): Value {
  const { ir, modifiers, type, a } = context;
  const rounded = modifiers.whole === rounding ? a : whole(context);
  return type.bits === 16 ? formats.widen(ir, rounded) : rounded;
}

function saturatedTo(context: InstructionContext, to: PtxType): Value {
  const { ir } = context;
  const signed = to.kind === "signed";
  if (to.bits < 32) return ir.resize(clamp(ir, toWord(context, true), true, to), int(to.bits));
  if (to.bits === 32) return toWord(context, signed);
  return ir.intrinsic(i64, signed ? "fptosi.sat" : "fptoui.sat", roundedUnless(context, "rzi"));
}

function floatToInteger(context: InstructionContext): Value {
  const { ir, type, a } = context;
  const to = destination(context);
  const integer = saturatedTo(context, to);
  if (type.bits < 64 && to.bits < 64) return integer;
  return ir.select(isNan(ir, type.bits === 16 ? formats.widen(ir, a) : a), 1n << BigInt(to.bits - 1), integer);
}

/** Rounds an f32 to a 16-bit destination. */
function toHalf(context: InstructionContext, value: Value): Value {
  const narrow = destination(context).element === "f16" ? formats.narrowToF16 : formats.narrowToBf16;
  return narrow(context.ir, value, roundingOf(context.modifiers.round));
}

function integerToFloat(context: InstructionContext): Value {
  const { ir, modifiers, signed, a } = context;
  const to = destination(context);
  if (to.bits > 16) return formats.integerToFloat(ir, a, signed, irType(to), roundingOf(modifiers.round));
  // An integer that f32 has to round is beyond the range of f16 either way.
  return toHalf(context, formats.integerToFloat(ir, a, signed, f32, to.name === "f16" ? "rn" : "odd"));
}

function floatToFloat(context: InstructionContext): Value {
  const { ir, modifiers, type, a } = context;
  const to = destination(context);
  if (to === type) return flushResult(context, a);
  if (to.name === "f64") return formats.widen(ir, flushOperand(context, a), f64);
  if (to.name === "f32") {
    if (type.name !== "f64") return flushResult(context, formats.widen(ir, a));
    const narrow = (value: Value): Value => formats.narrowToF32(ir, value, roundingOf(modifiers.round));
    return modifiers.ftz ? flushByDouble(ir, narrow(a), narrow(twice(ir, a))) : narrow(a);
  }
  if (type.name === "f64") return toHalf(context, formats.narrowToF32(ir, a, "odd"));
  // Against the manual, NVIDIA's hardware does not flush on the way to f16.
  return toHalf(context, modifiers.ftz && to.name === "bf16" ? flush(ir, a) : formats.widen(ir, a));
}

/** The f32 values to convert, the lowest of the result first, with `.relu` applied. */
function sources(context: InstructionContext): Value[] {
  const { ir, modifiers, type, a } = context;
  const fromF32 = (): Value[] => (destination(context).lanes === 1 ? [a] : [context.b, a]);
  const values = type.lanes === 1 ? fromF32() : ir.unpack(formats.widen(ir, a), f32);
  return modifiers.relu ? values.map((value) => formats.relu(ir, value)) : values;
}

/** Applies `.satfinite` before rounding. */
function limited(context: InstructionContext, value: Value): Value {
  const { ir, modifiers } = context;
  if (!modifiers.satfinite) return value;
  const largest = constant(f32, LARGEST[destination(context).element] ?? 0);
  return ir.select(ir.fcmp("ogt", fabs(ir, value), largest), copySign(ir, largest, value), value);
}

function toHalves(context: InstructionContext): Value {
  const { ir, modifiers } = context;
  const values = sources(context).map((value) => limited(context, value));
  const [low, high] = values;
  if (low && high && modifiers.round === "rz" && modifiers.to === "f16x2") return formats.truncatePair(ir, low, high);
  return ir.concatenate(values.map((value) => toHalf(context, value)));
}

function toTf32(context: InstructionContext): Value[] {
  const { ir, modifiers } = context;
  return sources(context).map((value) => {
    const rounded = formats.roundAbove(ir, limited(context, value), 13, roundingOf(modifiers.round));
    return ir.and(ir.select(isNan(ir, value), 0x7fffffff, rounded), TF32_BITS);
  });
}

/** As on NVIDIA's hardware, a NaN is cut short like any number, even where that makes it infinite. */
function toTf32TiesAway({ ir, modifiers, a }: InstructionContext): Value {
  const isSpecial = (value: Value): Value => isClass(ir, ir.bitcast(value, f32), CLASS.nan | CLASS.infinite);
  const rounded = ir.and(ir.add(ir.bits(a), ir.select(isSpecial(a), 0, 1 << 12)), TF32_BITS);
  return modifiers.satfinite ? ir.sub(rounded, ir.select(isSpecial(rounded), 1 << 13, 0)) : rounded;
}

function toSmall(context: InstructionContext): Value {
  const { ir } = context;
  const { element, bits } = destination(context);
  const codes = sources(context).map((value) => narrowToSmall(ir, value, element));
  return bits === 8 ? codes.reduce((low, high) => ir.or(low, ir.shl(high, 4))) : ir.concatenate(codes);
}

function fromSmall({ ir, modifiers, type, a }: InstructionContext): Value {
  const halves = widenSmall(ir, type.bits === 8 ? ir.pack([a, ir.lshr(a, 4)]) : a, type.element);
  return modifiers.relu ? formats.relu(ir, halves) : halves;
}

function stochastic(context: InstructionContext): Value {
  const { ir, modifiers } = context;
  if (modifiers.to !== "bf16x2") context.refuse("the manual does not say which random bits meet which discarded ones");
  const round = (value: Value, index: number): Value => {
    const sum = ir.add(ir.bits(limited(context, value)), ir.and(ir.lshr(context.c, 16 * index), 0xffff));
    return ir.select(isNan(ir, value), formats.HALF_NAN, formats.upperHalf(ir, sum));
  };
  return ir.concatenate(sources(context).map(round));
}

/** Multiplies or divides by the unit of one element of an s2f6 pair: 2^-6 times its ue8m0 scale. */
function scaleBy(context: InstructionContext, value: Value, element: number, direction: 1 | -1): Value {
  const { ir, instruction, modifiers } = context;
  const scales = modifiers.scaled ? context.value(instruction.sources.length - 1) : constant(i16, 0x7f7f);
  const scale = ir.and(ir.lshr(ir.resize(scales, i32), 8 * element), 255);
  const scaled = ir.intrinsic(f32, "ldexp", value, ir.mul(ir.sub(scale, 127 + 6), direction));
  return ir.select(ir.icmp("eq", scale, 255), 0x7fffffff, scaled);
}

function toFixedPoint(context: InstructionContext): Value {
  const { ir } = context;
  const convertOne = (value: Value, element: number): Value => {
    const belowTop = extreme(ir, "min", scaleBy(context, value, element, -1), literal(f32, 127));
    return ir.resize(ir.intrinsic(i32, "lrint", extreme(ir, "max", belowTop, literal(f32, -128))), i8);
  };
  return ir.concatenate(sources(context).map(convertOne));
}

function fromFixedPoint(context: InstructionContext): Value {
  const { ir, modifiers, a } = context;
  const convertOne = (code: Value, element: number): Value => {
    const value = limited(context, scaleBy(context, ir.cast("sitofp", code, f32), element, 1));
    return formats.narrowToBf16(ir, modifiers.relu ? formats.relu(ir, value) : value);
  };
  return ir.concatenate(ir.unpack(a, i8).map(convertOne));
}

function pack(context: InstructionContext): Value {
  const { ir, a, b } = context;
  const to = destination(context);
  const field = (value: Value): Value => ir.and(clamp(ir, value, true, to), 2 ** to.bits - 1);
  const pair = ir.or(ir.shl(field(a), to.bits), field(b));
  return to.bits === 16 ? pair : ir.or(ir.shl(context.c, 2 * to.bits), pair);
}

/** Whether the conversion has the hardware work on an f32 whose being subnormal matters. */
function dependsOnMode({ modifiers: { to, type, whole: toWhole, sat, ftz } }: Mnemonic): boolean {
  const isSingle = (name: string | undefined): boolean => name === "f32" || name === "bf16";
  if (to === "s2f6x2" || type === "s2f6x2") return true;
  if (toWhole) return isSingle(type) && isDirected(toWhole);
  if (type === "f64" || to === "f64") return isSingle(type) || isSingle(to);
  return to === "f32" && isSingle(type) && Boolean(sat ?? ftz);
}

export default lowering(
  convert,
  {
    integerToInteger: (context) => {
      const { ir, modifiers, signed, a } = context;
      const to = destination(context);
      const result = ir.resize(modifiers.sat ? clamp(ir, a, signed, to) : a, int(to.bits), signed);
      if (signed && a.type.bits < to.bits) return signExtended(context, result, a.type.bits);
      return to.kind === "signed" ? signExtended(context, result, to.bits) : result;
    },
    integerToFloat: (context) => withSat(context, integerToFloat(context)),
    floatToInteger,
    floatToWhole: (context) =>
      context.type.name === "bf16" ? formats.upperHalf(context.ir, whole(context)) : withSat(context, whole(context)),
    floatToFloat: (context) => withSat(context, floatToFloat(context)),
    toHalves,
    toTf32,
    toTf32TiesAway,
    toSmall,
    fromSmall,
    toScales: (context) => {
      const { ir, modifiers } = context;
      const narrow = (value: Value): Value => narrowToScale(ir, value, modifiers.round === "rp", !!modifiers.satfinite);
      return ir.concatenate(sources(context).map(narrow));
    },
    fromScales: ({ ir, a }) => widenScale(ir, a),
    stochastic,
    toFixedPoint,
    fromFixedPoint,
    pack,
  },
  { subnormals: (mnemonic) => (dependsOnMode(mnemonic) ? (mnemonic.modifiers.ftz ? "flushed" : "kept") : undefined) },
);
