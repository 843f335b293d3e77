import type { Register } from "../../../ptx-frontend/index.js";
import compare from "../../../ptx-frontend/instructions/compare.js";
import { typeNamed } from "../../../ptx-frontend/types.js";
import type { Builder, FloatPredicate, IntegerPredicate } from "../../llvm/ir/builder.js";
import { constant, i16, type Value } from "../../llvm/ir/values.js";
import { isBf16, widenBf16 } from "../float/formats.js";
import { CLASS, exponentBias, isClass, one, powerOfTwo, signBit } from "../float/operations.js";
import { flushOperand } from "../float/subnormals.js";
import type { InstructionContext } from "../instruction-context.js";
import { lowering } from "../rules.js";
import { irType } from "../value-types.js";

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

/**
 * Where a select gives the literal that a value equals, LLVM 22 gives that value instead, even if the test lets a NaN
 * through too. It leaves zero, infinity and the inline constants alone.
 */
function hiddenIfLiteral(ir: Builder, value: Value): Value {
  const { type, constant: bits } = value;
  if (bits === undefined) return value;
  const size = bits & (signBit(type) - 1n);
  const isSafe =
    size === 0n || [-1, 0, 1, 2, exponentBias(type) + 1].some((power) => size === powerOfTwo(type, power).constant);
  return isSafe ? value : ir.pinned(value);
}

/** One outcome for each element of the operands. */
function outcomes(context: InstructionContext, test: string, a: Value, b: Value): Value[] {
  const { ir, type, signed } = context;
  if (type.kind !== "float") return [ir.icmp(integerPredicate(test, signed), a, b)];
  const prepare = (value: Value): Value => {
    const native = isBf16(value) ? widenBf16(ir, value) : flushOperand(context, value);
    return /^(eq|ne)/.test(test) ? hiddenIfLiteral(ir, native) : native;
  };
  const holds = ir.fcmp(floatPredicate(test), prepare(a), prepare(b));
  return type.lanes === 1 ? [holds] : [ir.extract(holds, 0), ir.extract(holds, 1)];
}

/** LLVM 22 would take the carry of the addition itself, and where that adds a carry to a sum, mix in that sum's too. */
function testsForCarry({ fn, instruction, type, modifiers }: InstructionContext): boolean {
  const [a, b] = instruction.sources;
  if (type.kind !== "unsigned" || a?.kind !== "register" || b?.kind !== "register") return false;
  const isSumWith = (sum: Register, term: Register): boolean => {
    const statement = fn.mir.defUse.certainDefinition(sum, fn)?.statement;
    if (statement?.kind !== "instruction") return false;
    // ~x < y is another way to ask whether x + y carries.
    const { opcode } = statement.mnemonic;
    return opcode === "not" || (opcode === "add" && statement.sources.includes(term));
  };
  return modifiers.test !== "eq" && modifiers.test !== "ne" && (isSumWith(a, b) || isSumWith(b, a));
}

function tested(context: InstructionContext): Value[] {
  const { ir, modifiers, a, b } = context;
  return outcomes(context, modifiers.test ?? "", a, testsForCarry(context) ? ir.opaque(b) : b);
}

function combined(context: InstructionContext, outcome: Value): Value {
  const { logic } = context.modifiers;
  return logic ? context.ir.binary(logic, outcome, context.c) : outcome;
}

function truth({ type, modifiers }: InstructionContext): Value {
  const to = typeNamed(modifiers.to);
  const held = irType(to);
  if (to.kind !== "float") return constant(type.lanes === 1 ? held : i16, -1);
  return to.element === "bf16" ? constant(i16, BF16_ONE) : one(held.element ?? held);
}

export default lowering(
  compare,
  {
    setp: (context) => {
      const results = tested(context);
      if (results.length === 1 && context.needs(1)) results.push(...results.map((outcome) => context.ir.not(outcome)));
      return results.map((outcome) => combined(context, outcome));
    },
    set: (context) =>
      context.ir.concatenate(
        tested(context).map((each) => context.ir.select(combined(context, each), truth(context), 0)),
      ),
    slct: (context) => {
      const { ir, a, b, c } = context;
      return outcomes(context, "ge", c, constant(c.type, 0)).map((outcome) => ir.select(outcome, a, b));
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
