import { isProduct } from "../../analysis/matrix-products.js";
import type { Block } from "../../mir/cfg.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction } from "../per-function.js";

/** A block with no more products than this is left to LLVM. */
const FEW_PRODUCTS = 16;
const PRODUCTS_IN_A_REGION = 2;

interface ProductRun {
  readonly length: number;
  begun: number;
}

export const isLong = (run: ProductRun): boolean => run.length > FEW_PRODUCTS;

const runs = perFunction(() => new Map<Block, ProductRun>());

/** The products of the block that the instruction is in. */
export function runOfProducts({ fn }: InstructionContext): ProductRun {
  const { block } = fn;
  let run = runs(fn).get(block);
  if (!run) {
    const products = block.statements.filter((each) => each.kind === "instruction" && isProduct(each.mnemonic));
    runs(fn).set(block, (run = { length: products.length, begun: 0 }));
  }
  return run;
}

/**
 * Call before each product. LLVM's scheduler gathers the loads of a whole block at its start, spills them, and takes
 * time that grows faster than the block. So a long run of products is cut into regions, which keep the order of the
 * PTX.
 */
export function paceProduct(context: InstructionContext): void {
  const run = runOfProducts(context);
  if (isLong(run) && ++run.begun % PRODUCTS_IN_A_REGION === 0) context.ir.endRegion();
}
