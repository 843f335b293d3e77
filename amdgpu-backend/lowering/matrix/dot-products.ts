import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f16, f32, FALSE, i1, i32, i8, type Value, vector } from "../../llvm/ir/values.js";
import type { Target } from "../../targets.js";
import { fma } from "../float/operations.js";

/** A word of packed integers, and whether they are signed. */
export type Packed = readonly [word: Value, signed: boolean];

/** `sum` plus the products of four pairs of bytes, wrapping. */
export function dot4(ir: Builder, target: Target, [a, aSigned]: Packed, [b, bSigned]: Packed, sum: Value): Value {
  if (target.rdna >= 3) {
    const flag = (signed: boolean): Value => constant(i1, Number(signed));
    return ir.intrinsic(i32, "amdgcn.sudot4", flag(aSigned), a, flag(bSigned), b, sum, FALSE);
  }
  // From zero it cannot saturate. Asking for that makes LLVM take the form that needs no register to be zeroed first.
  const clamp = constant(i1, Number(sum.constant === 0n));
  if (target.hasDotProducts && aSigned && bSigned) return ir.intrinsic(i32, "amdgcn.sdot4", a, b, sum, clamp);
  if (target.hasDotProducts) {
    // An unsigned byte is a signed one, less -128. LLVM is kept from the unsigned instruction: see its `HIDDEN_FEATURES`.
    const [other, unsigned]: [Packed, Value] = bSigned ? [[b, true], a] : [[a, aSigned], b];
    const offset = dot4(ir, target, other, [constant(i32, 0x80808080), true], constant(i32, 0));
    return ir.sub(dot4(ir, target, other, [ir.xor(unsigned, 0x80808080), true], sum), offset);
  }
  const right = ir.unpack(b, i8);
  const term = (x: Value, y = x): Value => ir.mul(ir.resize(x, i32, aSigned), ir.resize(y, i32, bSigned));
  return ir.unpack(a, i8).reduce((total, byte, index) => ir.add(total, term(byte, right[index])), sum);
}

/** The f32 `sum` plus the products of two words' pairs of f16. How often it rounds depends on the chip. */
export function dot2(ir: Builder, target: Target, a: Value, b: Value, sum: Value): Value {
  const halves = vector(f16, 2);
  const [x, y] = [ir.bitcast(a, halves), ir.bitcast(b, halves)];
  // CDNA's v_dot2 flushes subnormal halves, which is all of them below 2^-14.
  if (target.hasDotProducts && target.rdna) return ir.intrinsic(f32, "amdgcn.fdot2", x, y, sum, FALSE);
  const half = (pair: Value, index: number): Value => ir.cast("fpext", ir.extract(pair, index), f32);
  return [0, 1].reduce((total, index) => fma(ir, half(x, index), half(y, index), total), sum);
}

/** `sum` plus the products of two words' elements, which are f16, bf16 or bytes. */
export function dotOfWords(ir: Builder, type: string, left: Packed, right: Packed, sum: Value): Value {
  const [[a], [b]] = [left, right];
  if (type === "f16") return dot2(ir, ir.target, a, b, sum);
  if (type !== "bf16") return dot4(ir, ir.target, left, right, sum);
  const asFloats = (x: Value, y: Value, total: Value): Value => fma(ir, ir.bitcast(x, f32), ir.bitcast(y, f32), total);
  return asFloats(ir.and(a, 0xffff0000), ir.and(b, 0xffff0000), asFloats(ir.shl(a, 16), ir.shl(b, 16), sum));
}
