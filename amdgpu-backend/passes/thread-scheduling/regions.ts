// A region is a range of a kernel that runs under one dispatcher. Lanes enter each together, and leave it together.
import type { CfgNode } from "../../mir/cfg.js";
import { Loop } from "../../mir/cfg.js";
import { NodeRange } from "./hazards.js";

/**
 * Each region is a contiguous range of the nodes, so no path leaves it and comes back within an iteration. It holds a
 * loop whole, or lies within one iteration of it.
 */
export function findRegions(ranges: readonly NodeRange[], nodes: readonly CfgNode[]): NodeRange[] {
  const regions: NodeRange[] = [];
  const closed = ranges.filter(({ start, end }) => start <= end).map((range) => withWholeLoops(range, nodes));
  for (const range of closed.sort((a, b) => a.start - b.start)) {
    const last = regions.at(-1);
    if (last && range.start <= last.end) last.end = Math.max(last.end, range.end);
    else regions.push(range);
  }
  return regions;
}

function withWholeLoops({ start, end }: NodeRange, nodes: readonly CfgNode[]): NodeRange {
  const range = Object.assign(new NodeRange(), { start, end });
  for (const node of [nodes[start], nodes[end]]) {
    const loops = [];
    for (let loop = node instanceof Loop ? node : node?.loop; loop; loop = loop.parent) loops.push(loop);
    const holdsRange = (loop: Loop): boolean =>
      loop.isReducible && loop.header.position <= start && end < loop.position;
    const outermost = loops.findLast((loop) => !holdsRange(loop));
    if (outermost) [outermost.header, outermost].forEach((each) => range.add(each));
  }
  return range;
}
