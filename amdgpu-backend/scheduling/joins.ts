// Immediate post-dominators, found as FlowGraph finds dominators.
import type { Block } from "../lowering/flow-graph.js";

const UNKNOWN = -1;

/** `ways` and the result go by the blocks' `order`. A block has no join if its ways meet only at the kernel's end. */
export function findJoins(blocks: readonly Block[], ways: readonly (readonly Block[])[]): (Block | undefined)[] {
  const { ranked, ends } = walkBackwards(blocks, ways);
  const ranks = new Int32Array(ways.length).fill(ranked.length);
  ranked.forEach(({ order }, rank) => (ranks[order] = rank));
  // By rank. The kernel's end ranks above all blocks.
  const end = ranked.length;
  const joins = ranked.map((block) => (ends.has(block) ? end : UNKNOWN));
  const common = (first: number, { order }: Block): number => {
    let [a, b] = [first, ranks[order] ?? end];
    if (a === UNKNOWN || joins[b] === UNKNOWN) return joins[b] === UNKNOWN ? a : b;
    while (a !== b) {
      if (a < b) a = joins[a] ?? end;
      else b = joins[b] ?? end;
    }
    return a;
  };
  const others = ranked.filter((block) => !ends.has(block)).reverse();
  for (let changed = true; changed;) {
    changed = false;
    for (const { order } of others) {
      const [rank = end, join = end] = [ranks[order], ways[order]?.reduce(common, UNKNOWN)];
      changed ||= join !== joins[rank];
      joins[rank] = join;
    }
  }
  return Array.from(ranks, (rank) => ranked[joins[rank] ?? end]);
}

/** The blocks in postorder, from those with no way on. An endless loop ends at its last block. */
function walkBackwards(
  blocks: readonly Block[],
  ways: readonly (readonly Block[])[],
): { ranked: Block[]; ends: Set<Block> } {
  const [ranked, ends, isSeen] = [[] as Block[], new Set<Block>(), new Uint8Array(ways.length)];
  for (const end of [...blocks.filter(({ order }) => ways[order]?.length === 0), ...blocks.toReversed()]) {
    if (isSeen[end.order]) continue;
    ends.add(end);
    isSeen[end.order] = 1;
    for (let path = [{ block: end, visited: 0 }], top; (top = path.at(-1));) {
      const predecessor = top.block.predecessors[top.visited++];
      if (!predecessor) {
        ranked.push(top.block);
        path.pop();
      } else if (!isSeen[predecessor.order]) {
        isSeen[predecessor.order] = 1;
        path.push({ block: predecessor, visited: 0 });
      }
    }
  }
  return { ranked, ends };
}
