import float from "../../../ptx-frontend/instructions/float.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, type Value } from "../../llvm/ir/values.js";
import { CONTRACTED_FORMS } from "../../mir/instructions.js";
import { flushedQuotient, fusedSum, product, quotient, squareRoot, sum } from "../float/directed-rounding.js";
import { alternateFactors } from "../float/dual-issue.js";
import { floatExtreme } from "../float/extremes.js";
import { widen } from "../float/formats.js";
import { copySign, eachElement, fabs, fma, one, saturate, signBit, twice } from "../float/operations.js";
import { roundingOf } from "../float/rounding.js";
import { addendKeepingZero, sumKeepingZero } from "../float/signed-zeros.js";
import { flush, flushByDouble, flushOperand, flushResult, notedResult, notedSource } from "../float/subnormals.js";
import type { InstructionContext } from "../instruction-context.js";
import { lowering } from "../rules.js";

function operands(context: InstructionContext): Value[] {
  const values = context.instruction.sources.map((_, index) => notedSource(context, index, context.value(index)));
  return context.modifiers.narrow ? values.map((value) => widen(context.ir, value)) : values;
}

/** Applies `.ftz` to the operands and `.sat` to the result, one element at a time. */
function compute(
  context: InstructionContext,
  values: readonly Value[],
  operation: (...scalars: Value[]) => Value,
): Value {
  const { ir, modifiers } = context;
  return eachElement(ir, values, (...scalars) => {
    const result = operation(...scalars.map((scalar) => flushOperand(context, scalar)));
    return modifiers.sat ? saturate(ir, result) : result;
  });
}

/**
 * Whether a `.ftz` product is checked for having been rounded up to 2^-126. PTX allows either result there. The check
 * would make the everyday product five to seven instructions, so only those that are dear already follow NVIDIA's GPUs.
 */
function checksUnderflow({ modifiers: { ftz, round } }: InstructionContext): boolean {
  return ftz !== undefined && (round === "rm" || round === "rp");
}

/**
 * Applies `.ftz` to a result, unless its uses do. One with a constant operand may fold to a constant, which they would
 * not.
 */
function flushIfSeen(context: InstructionContext, result: Value, ...operands: Value[]): Value {
  const isFlushedOnUse = context.fn.mir.flushedOnUse?.has(context.instruction);
  return isFlushedOnUse && operands.every((each) => each.constant === undefined)
    ? result
    : flushResult(context, notedResult(context, result));
}

/** Whether a source is a half that is widened for this instruction alone. */
function takesHalf({ fn, instruction }: InstructionContext): boolean {
  const { defUse } = fn.mir;
  return instruction.sources.some((source) => {
    if (source.kind !== "register") return false;
    const statement = defUse.certainDefinition(source, fn)?.statement;
    const isWidened = statement?.kind === "instruction" && statement.mnemonic.text === "cvt.f32.f16";
    return isWidened && defUse.usesOf(source).length === 1;
  });
}

/** v_fma_mix widens its operands, but LLVM uses it only for a sum. Adding -0 changes no product, and a fence hides that. */
function mixedProduct(ir: Builder, a: Value, b: Value): Value {
  return fma(ir, a, b, ir.intrinsic(a.type, "arithmetic.fence", constant(a.type, signBit(a.type))));
}

function multiply(context: InstructionContext): Value {
  const { ir, modifiers } = context;
  const values = alternateFactors(context, operands(context));
  const rounding = roundingOf(modifiers.round);
  const isMixed = rounding === "rn" && takesHalf(context);
  return compute(context, values, (a, b) => {
    const result = isMixed ? mixedProduct(ir, a, b) : product(ir, a, b, rounding);
    if (!checksUnderflow(context)) return flushIfSeen(context, result, a, b);
    return flushByDouble(ir, result, product(ir, twice(ir, a), b, rounding));
  });
}

function multiplyAdd(context: InstructionContext, values: readonly Value[]): Value {
  const { ir, modifiers } = context;
  const rounding = roundingOf(modifiers.round);
  return compute(context, alternateFactors(context, values), (a, b, c) => {
    const result = fusedSum(ir, a, b, addendKeepingZero(context, a, b, c), rounding);
    if (!checksUnderflow(context)) return flushIfSeen(context, result, a, b, c);
    return flushByDouble(ir, result, fusedSum(ir, twice(ir, a), b, twice(ir, c), rounding));
  });
}

function add(context: InstructionContext): Value {
  const { ir, opcode, modifiers } = context;
  const combine = (a: Value, b: Value): Value =>
    sum(ir, a, opcode === "sub" ? ir.fneg(b) : b, roundingOf(modifiers.round));
  return compute(context, operands(context), (a, b) =>
    flushIfSeen(context, sumKeepingZero(context, a, b, combine), a, b),
  );
}

function divide({ ir, modifiers }: InstructionContext, a: Value, b: Value): Value {
  return (modifiers.ftz ? flushedQuotient : quotient)(ir, a, b, roundingOf(modifiers.round));
}

export default lowering(
  { ...float, contracted: CONTRACTED_FORMS.float },
  {
    add,
    multiply,
    multiplyAdd: (context) => multiplyAdd(context, operands(context)),
    contracted: (context) =>
      multiplyAdd(
        context,
        context.signedValues((value) => context.ir.fneg(value)),
      ),
    divide: (context) => divide(context, context.a, context.b),
    reciprocal: (context) => divide(context, one(context.a.type), context.a),
    squareRoot: (context) => {
      const { ir, modifiers, a } = context;
      return squareRoot(ir, modifiers.ftz ? flush(ir, a) : a, roundingOf(modifiers.round));
    },
    sign: (context) => {
      const value = flushResult(context, notedSource(context, 0, context.a));
      return context.opcode === "abs" ? fabs(context.ir, value) : context.ir.fneg(value);
    },
    copysign: ({ ir, a, b }) => copySign(ir, b, a),
    extreme: (context) => floatExtreme(context, operands(context)),
  },
  {
    subnormals: ({ opcode, modifiers: { type, ftz } }) => {
      if (ftz) return "flushed";
      return type === "f64" || /abs|neg|copysign/.test(opcode) ? undefined : "kept";
    },
  },
);
