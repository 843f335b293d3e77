import { VOID } from "../../ir/values.js";
import type { Block } from "../../lowering/flow-graph.js";
import type { Site } from "../../lowering/site.js";

/** A block with no more products than this is left to LLVM. */
const FEW_PRODUCTS = 16;
const PRODUCTS_IN_A_REGION = 2;

const blocks = new WeakMap<Block, { readonly isLong: boolean; begun: number }>();

/**
 * Call before each product. LLVM's scheduler gathers the loads of a whole block at its start, spills them, and takes time
 * that grows faster than the block. So a long run of products is cut into regions, which keep the order of the PTX.
 */
export function paceProduct({ ir, frame: { block } }: Site): void {
  let pace = blocks.get(block);
  if (!pace) {
    const products = block.statements.filter((each) => each.kind === "instruction" && each.mnemonic.modifiers.ctype);
    blocks.set(block, (pace = { isLong: products.length > FEW_PRODUCTS, begun: 0 }));
  }
  if (pace.isLong && ++pace.begun % PRODUCTS_IN_A_REGION === 0) ir.intrinsic(VOID, "amdgcn.sched.barrier", 0);
}
