import type { Builder } from "../ir/builder.js";
import { constant, FALSE, i1, i32, i8, type Value } from "../ir/values.js";
import type { Target } from "../targets.js";

/** A word of packed integers, and whether they are signed. */
export type Packed = readonly [word: Value, signed: boolean];

/** `sum` plus the products of four pairs of bytes, wrapping. */
export function dot4(ir: Builder, target: Target, [a, aSigned]: Packed, [b, bSigned]: Packed, sum: Value): Value {
  if (target.hasDotProducts && !aSigned && !bSigned) return ir.intrinsic(i32, "amdgcn.udot4", a, b, sum, FALSE);
  if (target.rdna >= 3) {
    const flag = (signed: boolean): Value => constant(i1, Number(signed));
    return ir.intrinsic(i32, "amdgcn.sudot4", flag(aSigned), a, flag(bSigned), b, sum, FALSE);
  }
  if (target.hasDotProducts && aSigned && bSigned) return ir.intrinsic(i32, "amdgcn.sdot4", a, b, sum, FALSE);
  const right = ir.unpack(b, i8);
  const term = (x: Value, y = x): Value => ir.mul(ir.resize(x, i32, aSigned), ir.resize(y, i32, bSigned));
  return ir.unpack(a, i8).reduce((total, byte, index) => ir.add(total, term(byte, right[index])), sum);
}
