// Decides where the lanes in a region stop for each other. Those that are known to be together need not: a collective
// stops only if its members may be at other sites, or if some lanes may have fallen behind since they last all met.
import type { Statement } from "../../../ptx-frontend/index.js";
import warp from "../../../ptx-frontend/instructions/warp.js";
import type { Block } from "../../analysis/flow-graph.js";
import { Loop, loopClosedBy } from "../../analysis/loops.js";
import type { Origin } from "../../analysis/ssa.js";
import type { Hazards, Span } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";
import { holdsAll, maskOf, type Scope, type Site } from "./sites.js";

/** Who comes to a place in one round of the dispatcher: a whole wave, each warp, the members of a mask, or any lanes. */
type Together = Scope | Origin | number | undefined;

export class Stops {
  /** The sites at which lanes stop, by their instructions. */
  readonly sites = new Map<Statement, Site>();
  /** The loops whose back edges end a lane's round, so that others get a turn. */
  readonly yielding = new Set<Loop>();
  /** The other loops that lanes may come to one by one, as after a lock. */
  readonly lingering = new Set<Loop>();
  private readonly atEnds = new Map<Block, Together>();

  constructor(
    private readonly kernel: KernelAnalyses,
    private readonly hazards: Hazards,
    private readonly region: Span,
    /** The scope of a wave. */
    private readonly wave: Scope,
  ) {
    for (const node of kernel.nodes.slice(region.start, region.end + 1)) {
      if (!(node instanceof Loop)) this.atEnds.set(node, this.walk(node, this.atStart(node)));
    }
  }

  private atStart(block: Block): Together {
    const sources = block.predecessors.filter((each) => !loopClosedBy(each, block));
    const arriving = sources.map((each) => (this.region.contains(each) ? this.atEnds.get(each) : this.wave));
    const together = arriving.reduce((a, b) => this.common(a, b), this.wave);
    const { loop } = block;
    if (loop?.header !== block || !this.region.contains(loop)) return together;
    if (this.mustYield(loop, together)) {
      this.yielding.add(loop);
      return undefined;
    }
    const isOutermost = !loop.parent || !this.region.contains(loop.parent) || this.yielding.has(loop.parent);
    if (!together && isOutermost && this.hazards.causes.has("spin")) this.lingering.add(loop);
    return together;
  }

  private mustYield(loop: Loop, together: Together): boolean {
    const { kernel, hazards } = this;
    const sites = loop.blocks.flatMap((block) => kernel.sitesIn(block));
    return (
      kernel.waits.some((wait) => loop.contains(wait.loop) && (this.wave === "block" || !wait.isOfWholeWarp)) ||
      kernel.nodes
        .slice(loop.header.position, loop.position + 1)
        .some((node) => node instanceof Loop && !node.isReducible) ||
      sites.some((site) => hazards.isApart(site) || !this.hasMembers(site, together))
    );
  }

  private walk(block: Block, atStart: Together): Together {
    let together = atStart;
    const sites = new Map(this.kernel.sitesIn(block).map((site) => [site.index, site]));
    block.statements.forEach((statement, index) => {
      const site = sites.get(index);
      if (site && (this.hazards.isApart(site) || !this.hasMembers(site, together))) {
        this.sites.set(statement, site);
        together = this.afterStop(site);
      }
      const [mask] =
        statement.kind === "instruction" && warp.activemask.includes(statement.mnemonic.form)
          ? statement.destinations
          : [];
      if (mask && !statement.guard && typeof together !== "string")
        together = this.kernel.ssa.originOf(mask, { block, index: index + 1 });
    });
    return together;
  }

  private hasMembers(site: Site, together: Together): boolean {
    if (site.instruction.mnemonic.properties.isBarrier) return together === this.wave;
    return typeof together === "string" || (together !== undefined && together === this.membersOf(site));
  }

  private afterStop(site: Site): Together {
    const { apart } = this.hazards;
    const { isBarrier, convergence } = site.instruction.mnemonic.properties;
    if (apart.warp.has(site) || convergence === "implicit") return undefined;
    if (isBarrier && !apart.block.has(site)) return this.wave;
    return holdsAll(site, "warp") ? "warp" : this.membersOf(site);
  }

  private membersOf(site: Site): Together {
    return site.members ?? this.kernel.ssa.originOf(maskOf(site.instruction), site);
  }

  private common(a: Together, b: Together): Together {
    if (a === b || b === "block") return a;
    if (a === "block" || a === "warp") return b;
    return b === "warp" ? a : undefined;
  }
}
