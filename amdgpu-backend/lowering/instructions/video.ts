// NVIDIA's GPUs emulate the scalar video instructions, and depart from the manual where a result is large, negative or
// merged. These rules follow the recordings, and the comments in them name each departure.
import type { Operand } from "../../../ptx-frontend/index.js";
import video from "../../../ptx-frontend/instructions/video.js";
import type { Builder, IntegerPredicate } from "../../llvm/ir/builder.js";
import { constant, FALSE, i16, i32, i64, int, type Type, type Value, vector } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { lowering } from "../rules.js";

const HALVES = vector(i16, 2);
/** Makes v_perm_b32 give a zero byte. */
const ZERO_BYTE = 0x0c;

/** The digits of an operand's selector, lowest part first, once it has been held to `legal`. */
function selectorOf(
  context: InstructionContext,
  operand: Operand | undefined,
  legal: RegExp,
): [bits: number, parts: number[]] | [] {
  if (operand?.kind === "negated") return selectorOf(context, operand.operand, legal);
  if (operand?.kind !== "selected") return [];
  const { selector } = operand;
  if (!legal.test(selector))
    throw context.fn.error("type-error", `${context.opcode} has no selector .${selector} here`);
  return [selector.startsWith("b") ? 8 : 16, Array.from(selector.slice(1), Number).reverse()];
}

/** The byte, half or word that a scalar instruction names. */
function partOf(context: InstructionContext, operand: Operand | undefined): { bits: number; shift: number } {
  const [bits = 32, [index = 0] = []] = selectorOf(context, operand, /^(?:b[0-3]|h[01])$/);
  return { bits, shift: bits * index };
}

function isSigned({ modifiers }: InstructionContext, source: number): boolean {
  return (source === 0 ? modifiers.atype : modifiers.btype) === "s32";
}

function readPart(context: InstructionContext, source: number, type: Type): Value {
  const { ir } = context;
  const { bits, shift } = partOf(context, context.operand(source));
  return ir.resize(ir.resize(ir.lshr(context.value(source), shift), int(bits)), type, isSigned(context, source));
}

function saturate(ir: Builder, value: Value, bits: number, signed: boolean): Value {
  const limit = 2 ** (signed ? bits - 1 : bits);
  return ir.min(ir.max(value, constant(value.type, signed ? -limit : 0), true), constant(value.type, limit - 1), true);
}

/** The primary operation, on scalars or vectors. */
function operate({ ir, opcode, modifiers }: InstructionContext, a: Value, b: Value, signed = true): Value {
  const operation = opcode.replace(/^v|\d$/g, "");
  switch (operation) {
    case "add":
    case "sub":
    case "min":
    case "max":
      return ir[operation](a, b, signed);
    case "absdiff":
      return ir.sub(ir.max(a, b, signed), ir.min(a, b, signed));
    case "avrg": {
      const sum = ir.add(a, b);
      // Halves are rounded away from zero.
      return ir.ashr(ir.add(ir.add(sum, 1), ir.ashr(sum, (a.type.element ?? a.type).bits - 1)), 1);
    }
    case "set": {
      const predicate = (modifiers.comparison ?? "").replace(/^[lg]/, signed ? "s$&" : "u$&") as IntegerPredicate;
      return ir.resize(ir.icmp(predicate, a, b), a.type);
    }
    default: {
      const amount = modifiers.mode === "wrap" ? ir.and(b, 31) : ir.min(b, 32);
      return operation === "shl" ? ir.shl(a, amount) : ir.ashr(a, amount);
    }
  }
}

/** `.sat` of a scalar instruction. */
function saturateScalar({ ir, modifiers }: InstructionContext, exact: Value, bits: number): Value {
  const signed = modifiers.dtype === "s32";
  // A shift saturates 34 bits to a word, whatever part it is merged into.
  if (modifiers.mode) return saturate(ir, ir.ashr(ir.shl(exact, 30), 30), 32, signed);
  // In a part, a negative result also gives the largest value.
  if (bits < 32) return ir.min(exact, 2 ** (signed ? bits - 1 : bits) - 1);
  // An unsigned word has no upper limit but its wrapping.
  return signed ? saturate(ir, exact, 32, true) : ir.max(exact, 0, true);
}

function scalar(context: InstructionContext): Value {
  const { ir, opcode, modifiers, instruction } = context;
  const { bits, shift } = partOf(context, instruction.destinations[0]);
  if (!modifiers.secondary && context.has(2) !== bits < 32) {
    throw context.fn.error("type-error", `${opcode} takes a fourth operand if and only if it merges or combines`);
  }
  const exact = operate(context, readPart(context, 0, i64), readPart(context, 1, i64));
  const result = modifiers.sat ? saturateScalar(context, exact, bits) : exact;
  const word = ir.resize(result, i32);
  if (!modifiers.secondary) {
    // `.h1` takes the result's own upper half.
    const placed = bits === 8 ? ir.shl(word, shift) : word;
    return bits === 32 ? word : merge(ir, placed, context.c, (2 ** bits - 1) * 2 ** shift);
  }
  // Some results come to the second operation as a signed word. That compares 64 bits, with the sign of the first type.
  const isCutShort = /add|sub/.test(opcode) || (modifiers.mode && modifiers.sat);
  const signed = (modifiers.dtype ?? modifiers.atype) === "s32";
  const secondary = ir[modifiers.secondary as "add" | "min" | "max"].bind(ir);
  return ir.resize(
    secondary(isCutShort ? ir.resize(word, i64, true) : result, ir.resize(context.c, i64, signed), signed),
    i32,
  );
}

function merge(ir: Builder, value: Value, into: Value, mask: number): Value {
  return mask === 0xffffffff ? value : ir.or(ir.and(value, mask), ir.and(into, ~mask));
}

/** Whole words count as signed, whatever their types. */
function multiplyAdd(context: InstructionContext): Value {
  const { ir, modifiers } = context;
  const isNegated = (source: number): boolean => context.operand(source).kind === "negated";
  const [negatesProduct, negatesAddend] = [isNegated(0) !== isNegated(1), isNegated(2)];
  if (negatesProduct && negatesAddend) throw context.fn.error("type-error", "vmad cannot negate both of its terms");
  const signed = isSigned(context, 0) || isSigned(context, 1) || negatesProduct || negatesAddend;
  const wide = (word: Value): Value => ir.resize(word, i64, true);
  const [product, addend] = [ir.mul(wide(readPart(context, 0, i32)), wide(readPart(context, 1, i32))), wide(context.c)];
  const sum = negatesProduct ? ir.sub(addend, product) : ir[negatesAddend ? "sub" : "add"](product, addend);
  const scaled = ir[signed ? "ashr" : "lshr"](
    ir.add(sum, modifiers.po ? 1 : 0),
    Number(modifiers.scale?.slice(3) ?? 0),
  );
  return ir.resize(modifiers.sat ? saturate(ir, scaled, 32, signed) : scaled, i32);
}

function permute(ir: Builder, high: Value, low: Value, bytes: readonly number[]): Value {
  if (bytes.join() === "0,1,2,3") return low;
  if (bytes.join() === "4,5,6,7") return high;
  const selector = bytes.reduceRight((word, byte) => (word << 8) | byte);
  return ir.intrinsic(i32, "amdgcn.perm", high, low, selector);
}

/** A source of a SIMD instruction, whose parts may come from either register. */
function readParts(context: InstructionContext, source: number, bits: number): Value {
  const [, parts] = selectorOf(context, context.operand(source), bits === 8 ? /^b[0-7]{4}$/ : /^h[0-3]{2}$/);
  if (!parts) return context.value(source);
  return permute(
    context.ir,
    context.b,
    context.a,
    bits === 8 ? parts : parts.flatMap((half) => [2 * half, 2 * half + 1]),
  );
}

/** The results as a word, where they can be had without widening the parts. */
function operateInPlace(context: InstructionContext, a: Value, b: Value, bits: number): Value | undefined {
  const { ir, opcode, modifiers } = context;
  const signed = isSigned(context, 0);
  if (signed !== isSigned(context, 1) || (modifiers.sat && modifiers.dtype !== modifiers.atype)) return undefined;
  const ones = bits === 8 ? 0x01010101 : 0x00010001;
  if (modifiers.comparison === "eq" || modifiers.comparison === "ne") {
    const [difference, low] = [ir.xor(a, b), ones * (2 ** (bits - 1) - 1)];
    const differs = ir.and(ir.lshr(ir.or(ir.add(ir.and(difference, low), low), difference), bits - 1), ones);
    return modifiers.comparison === "ne" ? differs : ir.xor(differs, ones);
  }
  if (opcode === "vavrg4" && !signed) return ir.intrinsic(i32, "amdgcn.lerp", a, b, ones);
  if (bits === 8 || opcode === "vavrg2" || (opcode === "vabsdiff2" && signed && modifiers.sat)) return undefined;
  const [x, y] = [ir.bitcast(a, HALVES), ir.bitcast(b, HALVES)];
  if (!modifiers.sat || !/add|sub/.test(opcode)) return ir.bits(operate(context, x, y, signed));
  return ir.bits(ir.intrinsic(HALVES, `${signed ? "s" : "u"}${opcode.slice(1, 4)}.sat`, x, y));
}

/** Exact results: for bytes, the even and the odd ones as packed halves; for halves, a word each. */
function operateWidened(context: InstructionContext, a: Value, b: Value, bits: number): [Value, Value] {
  const { ir, modifiers } = context;
  const widen = (word: Value, first: number, signed: boolean): Value => {
    if (bits === 16) return ir.resize(ir.resize(ir.lshr(word, 16 * first), i16), i32, signed);
    if (signed) return ir.ashr(ir.bitcast(ir.shl(word, 8 - 8 * first), HALVES), 8);
    return ir.bitcast(permute(ir, word, word, [first, ZERO_BYTE, first + 2, ZERO_BYTE]), HALVES);
  };
  const results = (first: number): Value => {
    const exact = operate(context, widen(a, first, isSigned(context, 0)), widen(b, first, isSigned(context, 1)));
    return ir.bits(modifiers.sat ? saturate(ir, exact, bits, modifiers.dtype === "s32") : exact);
  };
  return [results(0), results(1)];
}

function packed(context: InstructionContext): Value {
  const { ir, opcode, modifiers, instruction, c } = context;
  const bits = opcode.endsWith("4") ? 8 : 16;
  const all = bits === 8 ? [0, 1, 2, 3] : [0, 1];
  const [, kept = all] = selectorOf(
    context,
    instruction.destinations[0],
    bits === 8 ? /^b(?=.)3?2?1?0?$/ : /^h(?=.)1?0?$/,
  );
  const mask = kept.reduce((sum, part) => sum + (2 ** bits - 1) * 2 ** (bits * part), 0);
  const [a, b] = [readParts(context, 0, bits), readParts(context, 1, bits)];
  if (!modifiers.add) {
    const narrowed = ([even, odd]: [Value, Value]): Value =>
      permute(ir, odd, even, bits === 8 ? [0, 4, 2, 6] : [0, 1, 4, 5]);
    return merge(ir, operateInPlace(context, a, b, bits) ?? narrowed(operateWidened(context, a, b, bits)), c, mask);
  }
  if (opcode.startsWith("vabsdiff") && !isSigned(context, 0) && !isSigned(context, 1)) {
    return ir.intrinsic(i32, `amdgcn.sad.u${bits}`, ir.and(a, mask), ir.and(b, mask), c);
  }
  const results = operateWidened(context, a, b, bits).map((word) => ir.unpack(word, int(2 * bits)));
  const term = (part: number): Value => ir.resize(results[part & 1]?.[part >> 1] ?? FALSE, i32, true);
  return kept.reduce((sum, part) => ir.add(sum, term(part)), c);
}

export default lowering(video, { scalar, vmad: multiplyAdd, packed });
