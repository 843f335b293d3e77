import float from "../../../ptx-frontend/instructions/float.js";
import { floatResults, type Use } from "../../analysis/float-uses.js";
import type { Value } from "../../llvm/ir/values.js";
import { contractedOperands, offerFactors } from "../../passes/contract-fma.js";
import { flushedQuotient, fusedSum, product, quotient, squareRoot, sum } from "../float/directed-rounding.js";
import { floatExtreme } from "../float/extremes.js";
import { widen } from "../float/formats.js";
import { copySign, eachElement, fabs, one, saturate, twice } from "../float/operations.js";
import { roundingOf } from "../float/rounding.js";
import { flush, flushByDouble, flushOperand, flushResult } from "../float/subnormals.js";
import type { InstructionContext } from "../instruction-context.js";
import { lowering } from "../rules.js";

function operands(context: InstructionContext): Value[] {
  const values = context.instruction.sources.map((_, index) => context.value(index));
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

/** Whether only operations that the hardware flushes see the result, so that it need not be flushed if LLVM folds it. */
function isFlushedOnUse({ fn, instruction }: InstructionContext, operands: readonly Value[]): boolean {
  if (!fn.plan.flushesSubnormals || operands.some(({ constant }) => constant !== undefined)) return false;
  const results = floatResults(fn);
  const { uses = [], escapes = true } = results.get(instruction) ?? {};
  const flushes = ({ user }: Use): boolean => {
    if (user.kind !== "instruction" || !results.has(user)) return false;
    const { ftz, type, round } = user.mnemonic.modifiers;
    return ftz !== undefined && type === "f32" && roundingOf(round) === "rn";
  };
  return !escapes && uses.every(flushes);
}

function flushIfSeen(context: InstructionContext, result: Value, ...operands: Value[]): Value {
  return context.modifiers.ftz && isFlushedOnUse(context, operands) ? result : flushResult(context, result);
}

function multiply(context: InstructionContext): Value {
  const { ir, modifiers } = context;
  const values = operands(context);
  const rounding = roundingOf(modifiers.round);
  offerFactors(context, values);
  return compute(context, values, (a, b) => {
    const result = product(ir, a, b, rounding);
    if (!checksUnderflow(context)) return flushIfSeen(context, result, a, b);
    return flushByDouble(ir, result, product(ir, twice(ir, a), b, rounding));
  });
}

function multiplyAdd(context: InstructionContext, values: readonly Value[]): Value {
  const { ir, modifiers } = context;
  const rounding = roundingOf(modifiers.round);
  return compute(context, values, (a, b, c) => {
    const result = fusedSum(ir, a, b, c, rounding);
    if (!checksUnderflow(context)) return flushIfSeen(context, result, a, b, c);
    return flushByDouble(ir, result, fusedSum(ir, twice(ir, a), b, twice(ir, c), rounding));
  });
}

function add(context: InstructionContext): Value {
  const { ir, opcode, modifiers } = context;
  const contracted = contractedOperands(context, (value) => ir.fneg(value));
  if (contracted) return multiplyAdd(context, contracted);
  return compute(context, operands(context), (a, b) =>
    flushIfSeen(context, sum(ir, a, opcode === "sub" ? ir.fneg(b) : b, roundingOf(modifiers.round)), a, b),
  );
}

function divide({ ir, modifiers }: InstructionContext, a: Value, b: Value): Value {
  return (modifiers.ftz ? flushedQuotient : quotient)(ir, a, b, roundingOf(modifiers.round));
}

export default lowering(
  float,
  {
    add,
    multiply,
    multiplyAdd: (context) => multiplyAdd(context, operands(context)),
    divide: (context) => divide(context, context.a, context.b),
    reciprocal: (context) => divide(context, one(context.a.type), context.a),
    squareRoot: (context) => {
      const { ir, modifiers, a } = context;
      return squareRoot(ir, modifiers.ftz ? flush(ir, a) : a, roundingOf(modifiers.round));
    },
    sign: (context) => {
      const value = flushResult(context, context.a);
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
