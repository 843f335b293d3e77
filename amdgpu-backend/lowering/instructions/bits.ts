import bits from "../../../ptx-frontend/instructions/bits.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, FALSE, i32, i64, type Type, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { permute } from "../integer/byte-permutes.js";
import { signExtended } from "../integer/sign-bytes.js";
import { shiftTerms } from "../memory/uniform-terms.js";
import { lowering } from "../rules.js";

/** PTX's shift: an amount past the width shifts everything out. */
function shift(ir: Builder, operation: "shl" | "lshr" | "ashr", value: Value, amount: Value): Value {
  const { type } = value;
  if (operation === "ashr") return ir.ashr(value, ir.resize(ir.min(amount, type.bits - 1), type));
  return ir.select(ir.icmp("ult", amount, type.bits), ir[operation](value, ir.resize(amount, type)), 0);
}

function lowMask(ir: Builder, type: Type, length: Value): Value {
  return ir.not(shift(ir, "shl", constant(type, -1), length));
}

/** The manual takes the low byte of a field's position and length. NVIDIA's GPUs do so only in 32-bit words. */
function fieldBound(ir: Builder, word: Value, bound: Value): Value {
  return word.type === i32 ? ir.and(bound, 0xff) : bound;
}

function count(ir: Builder, name: "ctpop" | "ctlz", value: Value): Value {
  return ir.resize(ir.intrinsic(value.type, name, value, ...(name === "ctlz" ? [FALSE] : [])), i32);
}

/** The low `length` bits, extended. */
function extend(ir: Builder, value: Value, length: Value, signed: boolean): Value {
  const { type } = value;
  if (!signed) return ir.and(value, lowMask(ir, type, length));
  const spare = ir.sub(type.bits, ir.min(length, type.bits));
  return shift(ir, "ashr", shift(ir, "shl", value, spare), spare);
}

/** The function of `inputs` with this truth table, by Shannon expansion on the first. */
function truthTable(ir: Builder, table: number, [input, ...rest]: readonly Value[]): Value {
  if (!input) return constant(i32, -(table & 1));
  const half = 2 ** rest.length;
  const [low, high] = [table & (2 ** half - 1), (table >> half) & (2 ** half - 1)];
  return ir.xor(ir.and(input, truthTable(ir, low ^ high, rest)), truthTable(ir, low, rest));
}

function funnelShift({ ir, modifiers, a, b, c }: InstructionContext): Value {
  const left = modifiers.direction === "l";
  const wrapped = ir.intrinsic(i32, left ? "fshl" : "fshr", b, a, c);
  return modifiers.mode === "wrap" ? wrapped : ir.select(ir.icmp("ult", c, 32), wrapped, left ? a : b);
}

function findNthSet({ ir, a: mask, b: base, c: offset }: InstructionContext): Value {
  const downward = ir.icmp("slt", offset, 0);
  const ahead = ir.select(downward, ir.intrinsic(i32, "bitreverse", mask), mask);
  const start = ir.select(downward, ir.sub(31, base), base);
  const candidates = ir.and(ahead, shift(ir, "shl", ir.select(ir.icmp("eq", offset, 0), 1, -1), start));
  const wanted = ir.max(ir.intrinsic(i32, "abs", offset, FALSE), 1);
  // The highest position with fewer than `wanted` candidates below it.
  const position = [16, 8, 4, 2, 1].reduce(
    (sofar, step) => {
      const next = ir.or(sofar, step);
      const below = count(ir, "ctpop", ir.and(candidates, ir.not(ir.shl(-1, next))));
      return ir.select(ir.icmp("ult", below, wanted), next, sofar);
    },
    constant(i32, 0),
  );
  const found = ir.icmp("uge", count(ir, "ctpop", candidates), wanted);
  return ir.select(found, ir.select(downward, ir.sub(31, position), position), -1);
}

const HIGH_WORD = 0xffffffff_00000000n;

/** nvcc tests this before each 64-bit division. LLVM would compare all 64 bits, which the scalar unit cannot. */
function highWord(ir: Builder, value: Value): Value {
  const word = ir.shielded(ir.resize(ir.lshr(value, 32), i32));
  return ir.shl(ir.resize(word, i64), 32);
}

export default lowering(bits, {
  logic: ({ ir, opcode, a, b }) =>
    opcode === "and" && b.constant === HIGH_WORD ? highWord(ir, a) : ir[opcode as "and" | "or" | "xor"](a, b),
  not: ({ ir, a }) => ir.not(a),
  cnot: ({ ir, a }) => ir.resize(ir.icmp("eq", a, 0), a.type),
  lop3: (context) => {
    const { ir, modifiers, a, b, c } = context;
    const result = truthTable(ir, context.constant(3), [a, b, c]);
    if (!modifiers.combine) return result;
    return [result, ir[modifiers.combine as "and" | "or"](ir.icmp("ne", result, 0), context.value(4))];
  },
  shift: (context) => {
    const { ir, opcode, signed, a, b } = context;
    if (opcode === "shl") return shiftTerms(context, a, b) ?? shift(ir, "shl", a, b);
    if (!signed) return shift(ir, "lshr", a, b);
    return signExtended(context, shift(ir, "ashr", a, b), a.type.bits - Number(b.constant ?? 0));
  },
  shf: funnelShift,
  popc: ({ ir, a }) => count(ir, "ctpop", a),
  clz: ({ ir, a }) => count(ir, "ctlz", a),
  brev: ({ ir, a }) => ir.intrinsic(a.type, "bitreverse", a),
  bfind: ({ ir, modifiers, signed, a }) => {
    const top = a.type.bits - 1;
    const value = signed ? ir.xor(a, ir.ashr(a, top)) : a;
    const zeros = count(ir, "ctlz", value);
    return modifiers.shiftamt ? ir.select(ir.icmp("eq", value, 0), -1, zeros) : ir.sub(top, zeros);
  },
  fns: findNthSet,
  bfe: (context) => {
    const { ir, signed, a, b, c } = context;
    const [start, length] = [fieldBound(ir, a, b), fieldBound(ir, a, c)];
    const field = extend(ir, shift(ir, signed ? "ashr" : "lshr", a, start), length, signed);
    const width = Math.min(Number(length.constant ?? 0), a.type.bits - Number(start.constant ?? 0));
    return signed ? signExtended(context, field, width) : field;
  },
  bfi: (context) => {
    const { ir, a, b } = context;
    const position = fieldBound(ir, a, context.c);
    const field = shift(ir, "shl", lowMask(ir, a.type, fieldBound(ir, a, context.value(3))), position);
    return ir.or(ir.and(shift(ir, "shl", a, position), field), ir.and(b, ir.not(field)));
  },
  szext: (context) => {
    const { ir, modifiers, signed, a, b } = context;
    const length = modifiers.mode === "wrap" ? ir.and(b, 31) : b;
    const field = extend(ir, a, length, signed);
    return signed ? signExtended(context, field, Number(length.constant ?? 0)) : field;
  },
  bmsk: ({ ir, modifiers, a, b }) => {
    const limit = (amount: Value): Value => (modifiers.mode === "wrap" ? ir.and(amount, 31) : amount);
    return shift(ir, "shl", lowMask(ir, i32, limit(b)), limit(a));
  },
  prmt: (context) => context.ir.brief(() => permute(context)),
});
