// A function's loop forest, and an order of its blocks in which each loop is contiguous.
import { type Block, type CfgNode, Loop } from "./cfg.js";

/**
 * Gives each block its `loop` and `position`, and returns the nodes by position. Only back edges go against that order.
 */
export function findLoops(blocks: readonly Block[]): CfgNode[] {
  for (const header of blocks.toReversed()) {
    const latches = header.predecessors.filter(({ order }) => order >= header.order);
    if (latches.length > 0) gather(new Loop(header, latches));
  }
  return arrange(blocks);
}

/** Walks back from the latches. Inner loops have been gathered, since their headers come later in reverse postorder. */
function gather(loop: Loop): void {
  const { header } = loop;
  const members = new Set([header, ...loop.latches]);
  for (const block of members) {
    const inner = loopsAround(block).at(-1);
    if (!inner) block.loop = loop;
    else if (inner !== loop) inner.parent = loop;
    for (const predecessor of block === header ? [] : block.predecessors) {
      if (predecessor.order >= header.order) members.add(predecessor);
      else loop.isReducible = false;
    }
  }
}

function arrange(blocks: readonly Block[]): CfgNode[] {
  const children = new Map<Loop | undefined, CfgNode[]>([[undefined, []]]);
  for (const block of blocks) {
    const { loop } = block;
    if (loop?.header === block) children.set(loop, []).get(loop.parent)?.push(loop);
    children.get(loop)?.push(block);
  }
  const nodes: CfgNode[] = [];
  const place = (node: CfgNode): void => {
    if (node instanceof Loop) children.get(node)?.forEach(place);
    else for (let loop = node.loop; loop; loop = loop.parent) loop.blocks.push(node);
    node.position = nodes.push(node) - 1;
  };
  children.get(undefined)?.forEach(place);
  return nodes;
}

/** From the innermost outwards. */
export function loopsAround({ loop: innermost }: Block): Loop[] {
  const loops = [];
  for (let loop = innermost; loop; loop = loop.parent) loops.push(loop);
  return loops;
}

/** The loops that a thread leaves on its way from one block to another. */
export function loopsLeft(from: Block, to: Block): Loop[] {
  return from.loop && from.loop !== to.loop ? loopsAround(from).filter((loop) => !loop.contains(to)) : [];
}

/** The loop whose back edge this is, if it is one. */
export function loopClosedBy(from: CfgNode, to: Block): Loop | undefined {
  return to.loop?.header === to && to.loop.contains(from) ? to.loop : undefined;
}

export function exitsOf(loop: Loop): Block[] {
  return loop.blocks.flatMap(({ successors }) => successors.filter((successor) => !loop.contains(successor)));
}

/** The block that follows a loop, if the loop is left only at the end of a round and nothing else leads there. */
export function soleExit(loop: Loop): Block | undefined {
  const [exit, other] = exitsOf(loop);
  const isSole = !other && loop.isReducible && loop.latches.length === 1 && exit?.predecessors.length === 1;
  return isSole && exit.predecessors[0] === loop.latches[0] ? exit : undefined;
}
