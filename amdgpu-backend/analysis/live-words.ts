// About how many registers of 32 bits a thread needs, as a linear scan would count them.
import type { Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import { Block } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import { Variation } from "./variation.js";

/** In statements. Most registers live for less, but few of them at once, so it does not pay to ask whether they vary. */
const SHORT_SPAN = 16;

/** Time counts the statements, in the order of the nodes. */
interface Timeline {
  /** By a block's order. */
  readonly starts: readonly number[];
  /** By a node's position. */
  readonly ends: readonly number[];
  /** By time. */
  readonly blocks: readonly Block[];
}

/** What all threads have in common is left out, since it needs no vector register. Up to `few`, it may count all the same. */
export function peakLiveWords(fn: MirFunction, few: number): number {
  const timeline = timelineOf(fn);
  const ofAll = peakOf(fn, timeline, () => true);
  if (ofAll <= few) return ofAll;
  const variation = new Variation(fn.defUse);
  return peakOf(fn, timeline, (register, span) => span < SHORT_SPAN || variation.mayVary(register));
}

/** A register lives from its first mention to its last. */
function peakOf(
  { defUse }: MirFunction,
  timeline: Timeline,
  counts: (register: Register, span: number) => boolean,
): number {
  const { starts, ends, blocks } = timeline;
  const changes = new Int32Array(blocks.length + 1);
  defUse.forEachSpan(starts, (register, first, last) => {
    const { bits } = register.type;
    if (bits === 1) return;
    // What a loop takes from outside lives until the loop ends.
    let until = last;
    for (let { loop } = at(blocks, last); loop && !loop.contains(at(blocks, first)); loop = loop.parent)
      until = at(ends, loop.position);
    if (!counts(register, until - first)) return;
    changes[first] = (changes[first] ?? 0) + bits;
    changes[until] = (changes[until] ?? 0) - bits;
  });
  let live = 0;
  return changes.reduce((peak, change) => Math.max(peak, (live += change)), 0) / 32;
}

function timelineOf({ nodes }: MirFunction): Timeline {
  const starts: number[] = [];
  const blocks: Block[] = [];
  const ends = nodes.map((node) => {
    if (!(node instanceof Block)) return blocks.length;
    starts[node.order] = blocks.length;
    blocks.length += node.statements.length;
    return blocks.fill(node, starts[node.order]).length;
  });
  return { starts, ends, blocks };
}
