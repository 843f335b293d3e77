// 64-bit sums, which are nearly always addresses, in the shapes that an access can take in.
import type { Register } from "../../../ptx-frontend/index.js";
import { at } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i1, i32, i64, type Value } from "../../llvm/ir/values.js";
import type { Terms } from "../../mir/annotations.js";
import type { FunctionContext } from "../function-context.js";
import { reuse } from "../reuse.js";

/** Its constant goes last, where an access adds it for nothing. */
export function addAddresses(ir: Builder, a: Value, b: Value): Value {
  if (!a.sum && !b.sum) return ir.add(a, b);
  return ir.add(ir.add(a.sum?.base ?? a, b.sum?.base ?? b), (a.sum?.offset ?? 0n) + (b.sum?.offset ?? 0n));
}

export function addTerms(fn: FunctionContext, { common, others, hasScalarBase }: Terms): Value {
  const { ir, block } = fn;
  const read = (registers: readonly Register[]): Value[] => registers.map((each) => fn.read(each, i64));
  const total = (values: readonly Value[]): Value => values.reduce((a, b) => addAddresses(ir, a, b));
  const [start, rest] = [total(read(common)), read(others)];
  if (!hasScalarBase) return addAddresses(ir, start, total(rest));
  const offset = reuse(fn, `offset in ${block.order}`, rest, () => [widenedHere(ir, total(rest))]);
  return addAddresses(ir, start, at(offset, 0));
}

/**
 * An access adds an offset to a scalar base only if it sees, in its own block, that the offset is a widened word. LLVM
 * decides whether it is one.
 */
function widenedHere(ir: Builder, offset: Value): Value {
  const fits = ir.icmp("ult", offset, 2 ** 32);
  const isKnownToFit = ir.and(ir.intrinsic(i1, "is.constant", fits), fits);
  return ir.select(isKnownToFit, ir.resize(ir.pinned(ir.resize(offset, i32)), i64), offset);
}
