import float from "../../ptx-frontend/instructions/float.js";
import { fusedSum, product, quotient, squareRoot, sum } from "../idioms/directed-rounding.js";
import { floatExtreme } from "../idioms/float-extremes.js";
import { widen } from "../idioms/float-formats.js";
import { copySign, eachElement, fabs, one, saturate } from "../idioms/floats.js";
import { roundingOf, type PtxRounding } from "../idioms/rounding.js";
import { flushOperand, flushResult } from "../idioms/subnormals.js";
import type { Value } from "../ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

function operands(site: Site): Value[] {
  const values = site.instruction.sources.map((_, index) => site.value(index));
  return site.modifiers.narrow ? values.map((value) => widen(site.ir, value)) : values;
}

function compute(site: Site, values: Value[], operation: (rounding: PtxRounding, ...v: Value[]) => Value): Value {
  const { ir, modifiers } = site;
  return eachElement(ir, values, (...scalars) => {
    const result = flushResult(
      site,
      operation(roundingOf(modifiers.round), ...scalars.map((each) => flushOperand(site, each))),
    );
    return modifiers.sat ? saturate(ir, result) : result;
  });
}

export default lowering(
  float,
  {
    add: (site) =>
      compute(site, operands(site), (r, a, b) => sum(site.ir, a, site.opcode === "sub" ? site.ir.fneg(b) : b, r)),
    multiply: (site) => compute(site, operands(site), (r, a, b) => product(site.ir, a, b, r)),
    multiplyAdd: (site) => compute(site, operands(site), (r, a, b, c) => fusedSum(site.ir, a, b, c, r)),
    divide: (site) => compute(site, operands(site), (r, a, b) => quotient(site.ir, a, b, r)),
    reciprocal: (site) => compute(site, operands(site), (r, a) => quotient(site.ir, one(a.type), a, r)),
    squareRoot: (site) => compute(site, operands(site), (r, a) => squareRoot(site.ir, a, r)),
    sign: (site) =>
      site.opcode === "abs" ? fabs(site.ir, flushResult(site, site.a)) : site.ir.fneg(flushResult(site, site.a)),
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
