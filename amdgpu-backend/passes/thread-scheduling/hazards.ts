import type { CfgNode } from "../../mir/cfg.js";
import type { Collective, ThreadScope } from "./collectives.js";

/** The nodes from one position to another. */
export class NodeRange {
  start = Infinity;
  end = -Infinity;

  add({ position }: CfgNode): void {
    this.start = Math.min(this.start, position);
    this.end = Math.max(this.end, position);
  }

  contains({ position }: CfgNode): boolean {
    return position >= this.start && position <= this.end;
  }
}

/** Where lockstep would fail: some lanes of a wave would wait for others that the wave holds back. */
export class Hazards {
  /** `spin`, or kinds of collective. */
  readonly causes = new Set<string>();
  /** The collectives at which lanes of a warp, or warps of a wave, may wait for others that are somewhere else. */
  readonly apart: Record<ThreadScope, Set<Collective>> = { warp: new Set(), block: new Set() };
  /** Each must lie in one region. */
  readonly ranges: NodeRange[] = [];

  /** Notes one more hazard. The caller fills in the range that it covers. */
  add(cause: string): NodeRange {
    const range = new NodeRange();
    this.causes.add(cause);
    this.ranges.push(range);
    return range;
  }

  isApart(collective: Collective): boolean {
    return this.apart.warp.has(collective) || this.apart.block.has(collective);
  }
}
