// mma.m8n8k4 of f16, which has layouts of its own: each quad and the quad 16 lanes on make a product between them.
import { at, range } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { laneFields, laneSatisfies, readLane } from "../warp/lanes.js";
import { exchange, readLaneXor } from "../warp/permutations.js";
import { dot2 } from "./dot-products.js";
import { packSums, unpackSums } from "./fragments.js";

/** Works with a row of A, a column of B and a row of the sums in each lane. */
export function multiplyInQuadPairs(context: InstructionContext): readonly Value[] {
  const { ir, fn, modifiers } = context;
  const row = modifiers.alayout === "row" ? context.values(0) : transposeInQuads(ir, context.values(0));
  const column = modifiers.blayout === "col" ? context.values(1) : transposeInQuads(ir, context.values(1));
  const quad = laneFields(ir, [2, 2, 2]);
  const initial =
    modifiers.ctype === "f32" ? swapLayouts(ir, context.values(2)) : unpackSums(ir, context.values(2), "f16");
  const sums = initial.map((sum, index) => {
    const fetch = (word: Value): Value => readLane(ir, word, quad, (index & 3) + 4 * (index & 4));
    return column.reduce((total, word, step) => dot2(ir, fn.target, at(row, step), fetch(word), total), sum);
  });
  return modifiers.dtype === "f32" ? swapLayouts(ir, sums) : packSums(ir, sums, "f16");
}

/** Between a row in each lane and the layout of f32 sums, which exchanges bit 1 of the lane and of the register. */
function swapLayouts(ir: Builder, sums: readonly Value[]): Value[] {
  const pairs = [0, 1, 4, 5].map((index) => exchange(ir, at(sums, index), at(sums, index + 2), 2));
  return range(8).map((index) => at(at(pairs, (index & 1) + 2 * (index >> 2)), (index >> 1) & 1));
}

/** Of the 4 by 4 halves that each quad holds. */
function transposeInQuads(ir: Builder, words: readonly Value[]): Value[] {
  const isOdd = laneSatisfies(ir, (lane) => lane % 2 === 1);
  const selector = ir.select(isOdd, 0x03020706, 0x05040100);
  const swapped = exchange(ir, at(words, 0), at(words, 1), 2);
  return swapped.map((word) => ir.intrinsic(i32, "amdgcn.perm", readLaneXor(ir, word, 1), word, selector));
}
