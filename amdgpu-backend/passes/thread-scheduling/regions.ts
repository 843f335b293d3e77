// The stretches of a kernel that run under a dispatcher. Lanes enter each together, and leave it together.
import { Loop, type Node } from "../../analysis/loops.js";
import { Span } from "./hazards.js";

/**
 * Each region is a run of the nodes, so no path leaves it and comes back within an iteration. It holds a loop whole, or
 * lies within one iteration of it.
 */
export function findRegions(spans: readonly Span[], nodes: readonly Node[]): Span[] {
  const regions: Span[] = [];
  const closed = spans.filter(({ start, end }) => start <= end).map((span) => withWholeLoops(span, nodes));
  for (const span of closed.sort((a, b) => a.start - b.start)) {
    const last = regions.at(-1);
    if (last && span.start <= last.end) last.end = Math.max(last.end, span.end);
    else regions.push(span);
  }
  return regions;
}

function withWholeLoops({ start, end }: Span, nodes: readonly Node[]): Span {
  const span = Object.assign(new Span(), { start, end });
  for (const node of [nodes[start], nodes[end]]) {
    const loops = [];
    for (let loop = node instanceof Loop ? node : node?.loop; loop; loop = loop.parent) loops.push(loop);
    const holdsSpan = (loop: Loop): boolean => loop.isReducible && loop.header.position <= start && end < loop.position;
    const outermost = loops.findLast((loop) => !holdsSpan(loop));
    if (outermost) [outermost.header, outermost].forEach((each) => span.add(each));
  }
  return span;
}
