// The stretches of a kernel that run under a dispatcher. Lanes enter each together, and leave it together.
import type { Block } from "../lowering/flow-graph.js";
import type { Hazard, Survey } from "./survey.js";

export function findRegions(hazards: readonly Hazard[], survey: Survey): Set<Block>[] {
  const members = new Set<Block>();
  const reached = new Map<ReadonlySet<Block>, Set<Block>>();
  for (const { fork, pending } of hazards) {
    if (pending) reached.set(pending, (reached.get(pending) ?? new Set<Block>()).add(fork));
  }
  for (const [pending, blocks] of reached) {
    for (const successor of visitSuccessors(blocks, (block) => pending.has(block))) members.add(successor);
  }

  // Lanes that part in a region, or at a hazard, stay in it until they join.
  const isFork = (block: Block): boolean => survey.control.armsOf(block).length > 0;
  const forks = new Set([
    ...hazards.map(({ fork }) => fork),
    ...[...members].filter((block) => isFork(block) && survey.partsWave(block)),
  ]);
  for (const fork of forks) {
    for (const block of survey.control.armsOf(fork).flatMap(({ blocks }) => blocks)) {
      members.add(block);
      forks.add(block);
    }
  }
  return connectedParts(members, forks);
}

/** Grows `blocks` by the successors that pass `test`, and yields those. */
function* visitSuccessors(blocks: Set<Block>, test: (block: Block) => boolean): Generator<Block> {
  for (const block of blocks) {
    for (const successor of block.successors.filter(test)) {
      blocks.add(successor);
      yield successor;
    }
  }
}

/** A fork joins its arms into one part, even if it is no member itself. */
function connectedParts(members: ReadonlySet<Block>, forks: ReadonlySet<Block>): Set<Block>[] {
  const left = new Set(members);
  const parts: Set<Block>[] = [];
  for (const seed of left) {
    const part = new Set([seed]);
    for (const block of part) {
      left.delete(block);
      const siblings = block.predecessors.filter((each) => forks.has(each) && !members.has(each));
      const near = [...block.successors, ...block.predecessors, ...siblings.flatMap(({ successors }) => successors)];
      for (const each of near) if (members.has(each)) part.add(each);
    }
    parts.push(part);
  }
  return parts;
}
