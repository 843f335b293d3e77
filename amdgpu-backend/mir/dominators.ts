// Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
import type { Block } from "./cfg.js";

const UNKNOWN = -1;

/**
 * The immediate dominator of each node of a graph, or with the edges reversed its immediate post-dominator. Node 0 is
 * the root, and every other node has a predecessor with a lower number, as in reverse postorder.
 */
export function immediateDominators(predecessors: readonly (readonly number[])[]): number[] {
  const dominators = predecessors.map((_, node): number => (node === 0 ? 0 : UNKNOWN));
  const intersect = (a: number, b: number): number => {
    while (a !== b) {
      if (a > b) a = dominators[a] ?? 0;
      else b = dominators[b] ?? 0;
    }
    return a;
  };
  for (let changed = true; changed;) {
    changed = false;
    for (let node = 1; node < predecessors.length; node++) {
      let found = UNKNOWN;
      for (const predecessor of predecessors[node] ?? []) {
        if (dominators[predecessor] !== UNKNOWN)
          found = found === UNKNOWN ? predecessor : intersect(predecessor, found);
      }
      changed ||= found !== dominators[node];
      dominators[node] = found;
    }
  }
  return dominators;
}

/** Gives each block its place in the dominator tree. They are in reverse postorder. */
export function findDominators(blocks: readonly Block[]): void {
  const dominators = immediateDominators(blocks.map(({ predecessors }) => predecessors.map(({ order }) => order)));
  for (const block of blocks.slice(1).reverse()) {
    const dominator = (block.dominator = blocks[dominators[block.order] ?? 0] as Block);
    dominator.dominated += block.dominated;
  }
  const nextNumber = new Map<Block | undefined, number>();
  for (const block of blocks) {
    block.first = nextNumber.get(block.dominator) ?? 0;
    nextNumber.set(block.dominator, block.first + block.dominated).set(block, block.first + 1);
  }
}

export function commonDominator(a: Block, b: Block): Block {
  let common = a;
  while (!common.dominates(b) && common.dominator) common = common.dominator;
  return common;
}
