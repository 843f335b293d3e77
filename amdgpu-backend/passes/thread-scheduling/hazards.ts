import type { Node } from "../../analysis/loops.js";
import type { Scope, Site } from "./sites.js";

/** The nodes from one position to another. */
export class Span {
  start = Infinity;
  end = -Infinity;

  add({ position }: Node): void {
    this.start = Math.min(this.start, position);
    this.end = Math.max(this.end, position);
  }

  contains({ position }: Node): boolean {
    return position >= this.start && position <= this.end;
  }
}

/** Where lockstep would fail: some lanes of a wave would wait for others that the wave holds back. */
export class Hazards {
  /** `spin`, or kinds of collective. */
  readonly causes = new Set<string>();
  /** The sites at which the lanes of a warp, or the warps of a wave, may wait for others that are somewhere else. */
  readonly apart: Record<Scope, Set<Site>> = { warp: new Set(), block: new Set() };
  /** Each must lie in one region. */
  readonly spans: Span[] = [];

  /** Notes one more, whose span the caller fills. */
  add(cause: string): Span {
    const span = new Span();
    this.causes.add(cause);
    this.spans.push(span);
    return span;
  }

  isApart(site: Site): boolean {
    return this.apart.warp.has(site) || this.apart.block.has(site);
  }
}
