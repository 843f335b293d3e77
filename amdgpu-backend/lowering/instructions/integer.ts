import type { Operand } from "../../../ptx-frontend/index.js";
import integer from "../../../ptx-frontend/instructions/integer.js";
import { Magnitudes } from "../../analysis/magnitudes.js";
import { constant, FALSE, i16, i32, i64, i8, int, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { divide } from "../integer/division.js";
import { dot4 } from "../matrix/dot-products.js";
import { addTerms } from "../memory/address-sums.js";
import { precedesMaskedLoad } from "../memory/masked-loads.js";
import { addUniformLast } from "../memory/uniform-terms.js";
import { variationOf } from "../per-function.js";
import { lowering } from "../rules.js";

/** Whether both factors fit 24 bits in a way that LLVM cannot see. A product of those takes a quarter of the time. */
function hasShortFactors(context: InstructionContext): boolean {
  const magnitudes = new Magnitudes(context.fn.mir.defUse);
  const isShort = (index: number): boolean => magnitudes.of(context.operand(index), context.fn) < 2 ** 23;
  return isShort(0) && isShort(1) && magnitudes.hasProducts;
}

/** In statements, either way. */
const NEARBY = 4;

/** Whether a `mul.hi` nearby seems to have the same factors, as in the Philox generator. One wide product serves both. */
function hasUpperHalfNearby({ fn, instruction: { sources } }: InstructionContext): boolean {
  const isShared = (factor: Operand): boolean => factor.kind === "register" && sources.includes(factor);
  return fn.block.statements
    .slice(Math.max(0, fn.index - NEARBY), fn.index + NEARBY + 1)
    .some((each) => each.kind === "instruction" && each.mnemonic.text === "mul.hi.u32" && each.sources.some(isShared));
}

function product(context: InstructionContext): Value {
  const { ir, opcode, modifiers, signed, a, b } = context;
  const { type } = a;
  if (opcode.endsWith("24")) {
    const [x, y] = [a, b].map((factor) => ir.resize(ir.resize(factor, int(24)), i64, signed)) as [Value, Value];
    return ir.resize(ir.lshr(ir.mul(x, y), modifiers.half === "hi" ? 16 : 0), i32);
  }
  if (modifiers.half === "lo") {
    if (type !== i32) return ir.mul(a, b);
    if (hasShortFactors(context)) return ir.intrinsic(i32, "amdgcn.mul.i24", a, b);
    return hasUpperHalfNearby(context) ? ir.resize(ir.mul(ir.resize(a, i64), ir.resize(b, i64)), i32) : ir.mul(a, b);
  }
  const wide = int(2 * type.bits);
  const whole = ir.mul(ir.resize(a, wide, signed), ir.resize(b, wide, signed));
  return modifiers.half === "wide" ? whole : ir.resize(ir.lshr(whole, type.bits), type);
}

/**
 * LLVM makes a word's sum the lower half of a wide one, whose upper addend is whatever register comes next. If an earlier
 * masked load has yet to fill that, this one would wait for it.
 */
function multiplyAdd(context: InstructionContext): Value {
  const { ir, fn, modifiers, c, instruction } = context;
  if (modifiers.sat) return ir.intrinsic(i32, "sadd.sat", product(context), c);
  const staysApart = c.type === i32 && precedesMaskedLoad(fn) && variationOf(fn).mayVary(instruction.destinations[0]);
  return ir.add(staysApart ? ir.opaque(product(context)) : product(context), c);
}

function add(context: InstructionContext): Value {
  const { ir, fn, opcode, modifiers, signed, instruction } = context;
  const terms = fn.mir.regrouped?.get(instruction);
  if (terms) return addTerms(fn, terms);
  const { a, b } = context;
  if (modifiers.sat) return ir.intrinsic(a.type, `${signed ? "s" : "u"}${opcode}.sat`, a, b);
  if (opcode === "sub") return ir.sub(a, b);
  return a.type === i64 ? addUniformLast(context, a, b) : ir.add(a, b);
}

/** As in NVIDIA's hardware, and unlike its manual, a subtraction sets the flag when it does not borrow. */
function withCarry({ ir, fn, opcode, modifiers }: InstructionContext, a: Value, b: Value): Value {
  const subtracts = opcode.startsWith("sub");
  const asCarry = (flag: Value): Value => (subtracts ? ir.not(flag) : flag);
  const step = (x: Value, y: Value): [result: Value, overflow: Value] => {
    const result = subtracts ? ir.sub(x, y) : ir.add(x, y);
    return [result, subtracts ? ir.icmp("ult", x, y) : ir.icmp("ult", result, x)];
  };
  const takesCarry = opcode.endsWith("c");
  // Where one term is zero and the other a sum, LLVM 22 would pass on that sum's carry too.
  const [partial, first] = takesCarry && modifiers.cc ? step(ir.opaque(a), ir.opaque(b)) : step(a, b);
  const incoming = takesCarry ? ir.resize(asCarry(fn.carry.get()), a.type) : undefined;
  const [result, second] = incoming ? step(partial, incoming) : [partial, FALSE];
  if (modifiers.cc) fn.carry.set(asCarry(ir.or(first, second)));
  return result;
}

export default lowering(integer, {
  add,
  multiply: product,
  multiplyAdd,
  sad: ({ ir, signed, a, b, c }) => ir.add(ir.sub(ir.max(a, b, signed), ir.min(a, b, signed)), c),
  divide,
  abs: ({ ir, a }) => ir.intrinsic(a.type, "abs", a, FALSE),
  neg: ({ ir, a }) => ir.sub(0, a),
  extreme: ({ ir, opcode, modifiers, signed, a, b }) => {
    const result = opcode === "min" ? ir.min(a, b, signed) : ir.max(a, b, signed);
    return modifiers.relu ? ir.max(result, constant(a.type, 0), true) : result;
  },
  dp4a: ({ ir, fn, modifiers, signed, a, b, c }) => dot4(ir, fn.target, [a, signed], [b, modifiers.btype === "s32"], c),
  dp2a: ({ ir, modifiers, signed, a, b, c }) => {
    const bytes = ir.unpack(b, i8).slice(modifiers.half === "hi" ? 2 : 0);
    const term = (half: Value, byte = half): Value =>
      ir.mul(ir.resize(half, i32, signed), ir.resize(byte, i32, modifiers.btype === "s32"));
    return ir.unpack(a, i16).reduce((sum, half, index) => ir.add(sum, term(half, bytes[index])), c);
  },
  addWithCarry: (context) => withCarry(context, context.a, context.b),
  multiplyAddWithCarry: (context) => withCarry(context, product(context), context.c),
});
