// f16 is native. bf16 goes through f32, in which rounding twice does a sum or a product no harm.
import half from "../../../ptx-frontend/instructions/half.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { f16, f32, type Value } from "../../llvm/ir/values.js";
import { CONTRACTED_FORMS } from "../../mir/instructions.js";
import { fusedSum } from "../float/directed-rounding.js";
import { floatExtreme } from "../float/extremes.js";
import { HALF_NAN, isBf16, narrowToBf16, narrowToF16, relu, upperHalf, widen, widenBf16 } from "../float/formats.js";
import { eachElement, encoding, fabs, fma, isNan, one, saturate, signBit, twice } from "../float/operations.js";
import { fromNearest, roundingOf } from "../float/rounding.js";
import { addendKeepingZero, sumKeepingZero } from "../float/signed-zeros.js";
import { flushByDouble, flushOperand, flushResult } from "../float/subnormals.js";
import type { InstructionContext } from "../instruction-context.js";
import { lowering } from "../rules.js";

/** What a tensor copy puts beyond the tensor's border, in both formats. */
const OUT_OF_BOUNDS_NAN = 0x7ff7;

/** Gives `operation` native floats, and applies `.ftz` to them and `.sat` or `.relu` to its result. */
function compute(
  context: InstructionContext,
  operands: readonly Value[],
  operation: (...natives: Value[]) => Value,
): Value {
  const { ir, modifiers } = context;
  const limited = (natives: Value[]): Value => {
    const result = operation(...natives);
    return modifiers.sat ? saturate(ir, result) : modifiers.relu ? relu(ir, result) : result;
  };
  if (!operands.some(isBf16)) return limited(operands.map((operand) => flushOperand(context, operand)));
  return eachElement(ir, operands, (...scalars) =>
    narrowToBf16(ir, limited(scalars.map((scalar) => widenBf16(ir, scalar)))),
  );
}

function negate(ir: Builder, value: Value): Value {
  return isBf16(value) ? ir.xor(value, 0x8000) : ir.fneg(value);
}

/** a * b + c of widened bf16 values, so that it can be rounded again to nearest. */
function fusedBf16(ir: Builder, a: Value, b: Value, c: Value): Value {
  const nearest = fma(ir, a, b, c);
  // CUDA's headers spell sums and products this way for sm_80.
  const isUnit = ({ constant = 0n }: Value): boolean => (constant & ~signBit(f32)) === one(f32).constant;
  if (isUnit(a) || isUnit(b) || c.constant === signBit(f32)) return nearest;
  // The product has 16 bits, so the larger term's distance from the sum is exact.
  const error = ir.select(
    ir.fcmp("ogt", fabs(ir, c), fabs(ir, ir.binary("fmul", a, b))),
    fma(ir, a, b, ir.binary("fsub", c, nearest)),
    ir.binary("fadd", fma(ir, a, b, ir.fneg(nearest)), c),
  );
  const isInexact = ir.fcmp("one", error, 0);
  const isAbove = ir.and(isInexact, ir.icmp("slt", ir.xor(ir.bits(error), ir.bits(nearest)), 0));
  return fromNearest(ir, nearest, isAbove, isInexact, "odd");
}

function multiplyAdd(context: InstructionContext, operands: readonly Value[]): Value {
  const { ir, modifiers } = context;
  return compute(context, operands, (a, b, c) => {
    const addend = addendKeepingZero(context, a, b, c);
    if (a.type === f32) return fusedBf16(ir, a, b, addend);
    const result = fma(ir, a, b, addend);
    return modifiers.ftz ? flushByDouble(ir, result, fma(ir, twice(ir, a), b, twice(ir, c))) : result;
  });
}

/**
 * NVIDIA's assembler accepts roundings of fma.bf16 that the manual does not list. A pair is rounded to nearest all the
 * same, and for a single value an H100 gives this, with or without `.relu`.
 */
function misreadAsF16({ ir, modifiers, a, b, c }: InstructionContext): Value {
  const read = (value: Value): Value => widen(ir, ir.bitcast(value, f16));
  const result = narrowToF16(ir, fusedSum(ir, read(a), read(b), read(c), roundingOf(modifiers.round)));
  return ir.select(isNan(ir, result), HALF_NAN, result);
}

export default lowering(
  { ...half, contracted: CONTRACTED_FORMS.half },
  {
    add: (context) => {
      const { ir, opcode } = context;
      const combine = (a: Value, b: Value): Value => ir.binary(`f${opcode}`, a, b);
      return compute(context, [context.a, context.b], (a, b) =>
        flushResult(context, sumKeepingZero(context, a, b, combine)),
      );
    },
    multiply: (context) => {
      const { ir, modifiers } = context;
      const operands = [context.a, context.b];
      return compute(context, operands, (a, b) => {
        const result = ir.binary("fmul", a, b);
        return modifiers.ftz ? flushByDouble(ir, result, ir.binary("fmul", twice(ir, a), b)) : result;
      });
    },
    multiplyAdd: (context) => {
      const { ir, modifiers, a, b, c } = context;
      if (modifiers.type === "bf16" && modifiers.round !== "rn") return misreadAsF16(context);
      const result = multiplyAdd(context, [a, b, c]);
      if (!modifiers.oob) return result;
      const isOutside = (factor: Value): Value =>
        ir.icmp("eq", ir.and(encoding(ir, factor), 0x7fff), OUT_OF_BOUNDS_NAN);
      return ir.select(ir.or(isOutside(a), isOutside(b)), 0, result);
    },
    contracted: (context) =>
      multiplyAdd(
        context,
        context.signedValues((value) => negate(context.ir, value)),
      ),
    sign: (context) => {
      const { ir, opcode, a } = context;
      const value = flushResult(context, a);
      return opcode === "neg" ? negate(ir, value) : isBf16(a) ? ir.and(a, 0x7fff) : fabs(ir, value);
    },
    extreme: (context) => {
      const { ir, a, b } = context;
      if (!isBf16(a)) return floatExtreme(context, [a, b]);
      return upperHalf(ir, floatExtreme(context, [widenBf16(ir, a), widenBf16(ir, b)]));
    },
  },
  {
    subnormals: ({ opcode, modifiers }) =>
      modifiers.type?.startsWith("bf16") && !/abs|neg/.test(opcode) ? "kept" : undefined,
  },
);
