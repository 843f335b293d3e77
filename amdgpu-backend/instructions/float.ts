import float from "../../ptx-frontend/instructions/float.js";
import { contractedOperands, offerFactors } from "../idioms/contraction.js";
import { flushedQuotient, fusedSum, product, quotient, squareRoot, sum } from "../idioms/directed-rounding.js";
import { floatExtreme } from "../idioms/float-extremes.js";
import { widen } from "../idioms/float-formats.js";
import { floatResults, type Use } from "../idioms/float-uses.js";
import { copySign, eachElement, fabs, one, saturate, twice } from "../idioms/floats.js";
import { roundingOf } from "../idioms/rounding.js";
import { flush, flushByDouble, flushOperand, flushResult } from "../idioms/subnormals.js";
import type { Value } from "../llvm/ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

function operands(site: Site): Value[] {
  const values = site.instruction.sources.map((_, index) => site.value(index));
  return site.modifiers.narrow ? values.map((value) => widen(site.ir, value)) : values;
}

/** Applies `.ftz` to the operands and `.sat` to the result, one element at a time. */
function compute(site: Site, values: readonly Value[], operation: (...scalars: Value[]) => Value): Value {
  const { ir, modifiers } = site;
  return eachElement(ir, values, (...scalars) => {
    const result = operation(...scalars.map((scalar) => flushOperand(site, scalar)));
    return modifiers.sat ? saturate(ir, result) : result;
  });
}

/**
 * Whether a `.ftz` product is checked for having been rounded up to 2^-126. PTX allows either result there. The check
 * would make the everyday product five to seven instructions, so only those that are dear already follow NVIDIA's GPUs.
 */
function checksUnderflow({ modifiers: { ftz, round } }: Site): boolean {
  return ftz !== undefined && (round === "rm" || round === "rp");
}

/** Whether only operations that the hardware flushes see the result, so that it need not be flushed if LLVM folds it. */
function isFlushedOnUse({ frame, instruction }: Site, operands: readonly Value[]): boolean {
  if (!frame.plan.flushesSubnormals || operands.some(({ constant }) => constant !== undefined)) return false;
  const results = floatResults(frame);
  const { uses = [], escapes = true } = results.get(instruction) ?? {};
  const flushes = ({ user }: Use): boolean => {
    if (user.kind !== "instruction" || !results.has(user)) return false;
    const { ftz, type, round } = user.mnemonic.modifiers;
    return ftz !== undefined && type === "f32" && roundingOf(round) === "rn";
  };
  return !escapes && uses.every(flushes);
}

function flushIfSeen(site: Site, result: Value, ...operands: Value[]): Value {
  return site.modifiers.ftz && isFlushedOnUse(site, operands) ? result : flushResult(site, result);
}

function multiply(site: Site): Value {
  const { ir, modifiers } = site;
  const values = operands(site);
  const rounding = roundingOf(modifiers.round);
  offerFactors(site, values);
  return compute(site, values, (a, b) => {
    const result = product(ir, a, b, rounding);
    if (!checksUnderflow(site)) return flushIfSeen(site, result, a, b);
    return flushByDouble(ir, result, product(ir, twice(ir, a), b, rounding));
  });
}

function multiplyAdd(site: Site, values: readonly Value[]): Value {
  const { ir, modifiers } = site;
  const rounding = roundingOf(modifiers.round);
  return compute(site, values, (a, b, c) => {
    const result = fusedSum(ir, a, b, c, rounding);
    if (!checksUnderflow(site)) return flushIfSeen(site, result, a, b, c);
    return flushByDouble(ir, result, fusedSum(ir, twice(ir, a), b, twice(ir, c), rounding));
  });
}

function add(site: Site): Value {
  const { ir, opcode, modifiers } = site;
  const contracted = contractedOperands(site, (value) => ir.fneg(value));
  if (contracted) return multiplyAdd(site, contracted);
  return compute(site, operands(site), (a, b) =>
    flushIfSeen(site, sum(ir, a, opcode === "sub" ? ir.fneg(b) : b, roundingOf(modifiers.round)), a, b),
  );
}

function divide({ ir, modifiers }: Site, a: Value, b: Value): Value {
  return (modifiers.ftz ? flushedQuotient : quotient)(ir, a, b, roundingOf(modifiers.round));
}

export default lowering(
  float,
  {
    add,
    multiply,
    multiplyAdd: (site) => multiplyAdd(site, operands(site)),
    divide: (site) => divide(site, site.a, site.b),
    reciprocal: (site) => divide(site, one(site.a.type), site.a),
    squareRoot: (site) => {
      const { ir, modifiers, a } = site;
      return squareRoot(ir, modifiers.ftz ? flush(ir, a) : a, roundingOf(modifiers.round));
    },
    sign: (site) => {
      const value = flushResult(site, site.a);
      return site.opcode === "abs" ? fabs(site.ir, value) : site.ir.fneg(value);
    },
    copysign: ({ ir, a, b }) => copySign(ir, b, a),
    extreme: (site) => floatExtreme(site, operands(site)),
  },
  {
    subnormals: ({ opcode, modifiers: { type, ftz } }) => {
      if (ftz) return "flushed";
      return type === "f64" || /abs|neg|copysign/.test(opcode) ? undefined : "kept";
    },
  },
);
