import half from "../../ptx-frontend/instructions/half.js";
import { fusedSum } from "../idioms/directed-rounding.js";
import { floatExtreme } from "../idioms/float-extremes.js";
import { isBf16, narrowToBf16, relu, upperHalf, widenBf16 } from "../idioms/float-formats.js";
import { eachElement, fabs, fma, saturate } from "../idioms/floats.js";
import { fromNearest, roundingOf } from "../idioms/rounding.js";
import { flushOperand, flushResult } from "../idioms/subnormals.js";
import type { Builder } from "../ir/builder.js";
import type { Value } from "../ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

function compute(site: Site, operation: (...v: Value[]) => Value): Value {
  const { ir, modifiers } = site;
  if (modifiers.oob) site.refuse();
  const values = site.instruction.sources.map((_, index) => site.value(index));
  const limit = (result: Value): Value =>
    modifiers.sat ? saturate(ir, result) : modifiers.relu ? relu(ir, result) : result;
  if (!isBf16(site.a)) return limit(flushResult(site, operation(...values.map((each) => flushOperand(site, each)))));
  return eachElement(ir, values, (...scalars) =>
    narrowToBf16(ir, limit(operation(...scalars.map((each) => widenBf16(ir, each)))), roundingOf(modifiers.round)),
  );
}

export default lowering(
  half,
  {
    add: (site) => compute(site, (a, b) => site.ir.binary(`f${site.opcode}`, a, b)),
    multiply: (site) => compute(site, (a, b) => site.ir.binary("fmul", a, b)),
    multiplyAdd: (site) =>
      compute(site, (a, b, c) => {
        const { ir, modifiers } = site;
        const rounding = roundingOf(modifiers.round);
        if (!isBf16(site.a)) return fma(ir, a, b, c);
        return rounding === "rn" ? oddSum(ir, a, b, c) : fusedSum(ir, a, b, c, rounding);
      }),
    sign: (site) => {
      const { ir, opcode, a } = site;
      if (isBf16(a)) return opcode === "abs" ? ir.and(a, 0x7fff) : ir.xor(a, 0x8000);
      return opcode === "abs" ? fabs(ir, flushResult(site, a)) : ir.fneg(flushResult(site, a));
    },
    extreme: (site) => {
      const { ir, a, b } = site;
      if (!isBf16(a)) return floatExtreme(site, [a, b]);
      return upperHalf(ir, floatExtreme(site, [widenBf16(ir, a), widenBf16(ir, b)]));
    },
  },
  {
    subnormals: ({ opcode, modifiers }) =>
      modifiers.type?.startsWith("bf16") && !/abs|neg/.test(opcode) ? "kept" : undefined,
  },
);

/** a * b + c of bf16 values in f32, rounded to odd. Such a product is short enough that a gap from it is exact. */
function oddSum(ir: Builder, a: Value, b: Value, c: Value): Value {
  const nearest = fma(ir, a, b, c);
  const error = ir.select(
    ir.fcmp("ogt", fabs(ir, c), fabs(ir, ir.binary("fmul", a, b))),
    fma(ir, a, b, ir.binary("fsub", c, nearest)),
    ir.binary("fadd", fma(ir, a, b, ir.fneg(nearest)), c),
  );
  const isInexact = ir.fcmp("one", error, 0);
  const isAbove = ir.and(isInexact, ir.icmp("slt", ir.xor(ir.bits(error), ir.bits(nearest)), 0));
  return fromNearest(ir, nearest, isAbove, isInexact, "odd");
}
