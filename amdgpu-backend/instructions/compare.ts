import compare from "../../ptx-frontend/instructions/compare.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import { isBf16, widenBf16 } from "../idioms/float-formats.js";
import { CLASS, isClass, one } from "../idioms/floats.js";
import { flushOperand } from "../idioms/subnormals.js";
import type { FloatPredicate, IntegerPredicate } from "../llvm/ir/builder.js";
import { constant, i16, type Value } from "../llvm/ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";
import { irType } from "../lowering/value-types.js";

const UNSIGNED_TESTS: Partial<Record<string, string>> = { lo: "lt", ls: "le", hi: "gt", hs: "ge" };
const BF16_ONE = 0x3f80;

const PROPERTIES: Partial<Record<string, number>> = {
  finite: CLASS.zero | CLASS.subnormal | CLASS.normal,
  infinite: CLASS.infinite,
  number: CLASS.zero | CLASS.subnormal | CLASS.normal | CLASS.infinite,
  notanumber: CLASS.nan,
  normal: CLASS.zero | CLASS.normal,
  subnormal: CLASS.subnormal,
};

function integerPredicate(test: string, signed: boolean): IntegerPredicate {
  if (test === "eq" || test === "ne") return test;
  return `${signed ? "s" : "u"}${UNSIGNED_TESTS[test] ?? test}` as IntegerPredicate;
}

function floatPredicate(test: string): FloatPredicate {
  if (test === "num" || test === "nan") return test === "num" ? "ord" : "uno";
  return `${test.endsWith("u") ? "u" : "o"}${test.slice(0, 2)}` as FloatPredicate;
}

/** One outcome for each element of the operands. */
function outcomes(site: Site, test: string, a: Value, b: Value): Value[] {
  const { ir, type, signed } = site;
  if (type.kind !== "float") return [ir.icmp(integerPredicate(test, signed), a, b)];
  const prepare = (value: Value): Value => (isBf16(value) ? widenBf16(ir, value) : flushOperand(site, value));
  const holds = ir.fcmp(floatPredicate(test), prepare(a), prepare(b));
  return type.lanes === 1 ? [holds] : [ir.extract(holds, 0), ir.extract(holds, 1)];
}

function tested(site: Site): Value[] {
  return outcomes(site, site.modifiers.test ?? "", site.a, site.b);
}

function combined(site: Site, outcome: Value): Value {
  const { logic } = site.modifiers;
  return logic ? site.ir.binary(logic, outcome, site.c) : outcome;
}

function truth({ type, modifiers }: Site): Value {
  const to = typeNamed(modifiers.to);
  const held = irType(to);
  if (to.kind !== "float") return constant(type.lanes === 1 ? held : i16, -1);
  return to.element === "bf16" ? constant(i16, BF16_ONE) : one(held.element ?? held);
}

export default lowering(
  compare,
  {
    setp: (site) => {
      const results = tested(site);
      if (results.length === 1 && site.needs(1)) results.push(...results.map((outcome) => site.ir.not(outcome)));
      return results.map((outcome) => combined(site, outcome));
    },
    set: (site) =>
      site.ir.concatenate(tested(site).map((each) => site.ir.select(combined(site, each), truth(site), 0))),
    slct: (site) => {
      const { ir, a, b, c } = site;
      return outcomes(site, "ge", c, constant(c.type, 0)).map((outcome) => ir.select(outcome, a, b));
    },
    testp: ({ ir, modifiers, a }) => isClass(ir, a, PROPERTIES[modifiers.test ?? ""] ?? 0),
  },
  {
    subnormals: ({ opcode, modifiers: { type = "", test, ftz } }) => {
      if (opcode === "testp" || test === "num" || test === "nan" || !/^(?:f32|bf16)/.test(type)) return undefined;
      return ftz ? "flushed" : "kept";
    },
  },
);
