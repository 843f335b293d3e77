import type { Block, FlowGraph } from "./flow-graph.js";

/** A natural loop. */
export interface Loop {
  readonly header: Block;
  /** The blocks that jump back to its header. */
  readonly latches: readonly Block[];
  readonly blocks: ReadonlySet<Block>;
}

export function innermostLoop(block: Block): Loop | undefined {
  for (let header: Block | undefined = block; header; header = header.dominator) {
    const loop = loopAt(header);
    if (loop?.blocks.has(block)) return loop;
  }
  return undefined;
}

function loopAt(header: Block): Loop | undefined {
  if (header.loop) return header.loop;
  const latches = header.predecessors.filter((predecessor) => header.dominates(predecessor));
  if (latches.length === 0) return undefined;
  return (header.loop = loopBetween(header, latches));
}

function loopBetween(header: Block, latches: readonly Block[]): Loop {
  const blocks = new Set([header, ...latches]);
  for (const block of blocks) {
    if (block !== header) for (const each of block.predecessors) if (each.order > header.order) blocks.add(each);
  }
  return { header, latches, blocks };
}

/** The loops that hold one of `members`. A loop that can be entered in several places counts too, under its first block. */
export function cyclesOf({ blocks }: FlowGraph, members: ReadonlySet<Block>): Loop[] {
  return blocks.flatMap((header) => {
    const latches = header.predecessors.filter(({ order }) => order >= header.order);
    const loop = latches.length > 0 ? loopBetween(header, latches) : undefined;
    return loop && [...loop.blocks].some((block) => members.has(block)) ? loop : [];
  });
}

/** The block that follows a loop, if the loop is left only at the end of a round and nothing else leads there. */
export function soleExit({ latches, blocks }: Loop): Block | undefined {
  const exits = [...blocks].flatMap(({ successors }) => successors.filter((successor) => !blocks.has(successor)));
  const [exit] = exits;
  const isSole = exits.length === 1 && latches.length === 1 && exit?.predecessors.length === 1;
  return isSole && exit.predecessors[0] === latches[0] ? exit : undefined;
}
