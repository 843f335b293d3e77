import type { Block } from "../../analysis/flow-graph.js";
import { perFunction } from "../../lowering/per-function.js";
import type { Site } from "../../lowering/site.js";

/** A block with no more products than this is left to LLVM. */
const FEW_PRODUCTS = 16;
const PRODUCTS_IN_A_REGION = 2;

interface Run {
  readonly isLong: boolean;
  begun: number;
}

const runs = perFunction(() => new Map<Block, Run>());

/** The products of the block that the instruction is in. */
export function runOfProducts({ frame }: Site): Run {
  const { block } = frame;
  let run = runs(frame).get(block);
  if (!run) {
    const products = block.statements.filter((each) => each.kind === "instruction" && each.mnemonic.modifiers.ctype);
    runs(frame).set(block, (run = { isLong: products.length > FEW_PRODUCTS, begun: 0 }));
  }
  return run;
}

/**
 * Call before each product. LLVM's scheduler gathers the loads of a whole block at its start, spills them, and takes time
 * that grows faster than the block. So a long run of products is cut into regions, which keep the order of the PTX.
 */
export function paceProduct(site: Site): void {
  const run = runOfProducts(site);
  if (run.isLong && ++run.begun % PRODUCTS_IN_A_REGION === 0) site.ir.endRegion();
}
