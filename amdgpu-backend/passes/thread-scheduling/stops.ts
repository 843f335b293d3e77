// Decides where the lanes in a region stop for each other. Those that are known to be together need not: a collective
// stops only if its members may be at other instructions, or if some may have fallen behind since they last converged.
import warp from "../../../ptx-frontend/instructions/warp.js";
import type { Origin } from "../../analysis/ssa.js";
import type { Block } from "../../mir/cfg.js";
import { Loop } from "../../mir/cfg.js";
import { loopClosedBy } from "../../mir/loops.js";
import type { MirStatement } from "../../mir/statements.js";
import { type Collective, holdsAll, maskOf, type ThreadScope } from "./collectives.js";
import type { Hazards, NodeRange } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";

/**
 * Which lanes are known to reach a point in the same round: a whole wave, each warp, the members of a mask, or any
 * lanes.
 */
type Together = ThreadScope | Origin | number | undefined;

export class Stops {
  /** The collectives at which lanes stop, by their instructions. */
  readonly collectives = new Map<MirStatement, Collective>();
  /** The loops whose back edges end a lane's round, so that others get a turn. */
  readonly yielding = new Set<Loop>();
  /** The other loops that lanes may come to one by one, as after a lock. */
  readonly lingering = new Set<Loop>();
  private readonly atEnds = new Map<Block, Together>();

  constructor(
    private readonly kernel: KernelAnalyses,
    private readonly hazards: Hazards,
    private readonly region: NodeRange,
    /** The scope of a wave. */
    private readonly wave: ThreadScope,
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
    const collectives = loop.blocks.flatMap((block) => kernel.collectivesIn(block));
    return (
      kernel.spinLoops.some((wait) => loop.contains(wait.loop) && (this.wave === "block" || !wait.isOfWholeWarp)) ||
      kernel.nodes
        .slice(loop.header.position, loop.position + 1)
        .some((node) => node instanceof Loop && !node.isReducible) ||
      collectives.some((collective) => hazards.isApart(collective) || !this.hasMembers(collective, together))
    );
  }

  private walk(block: Block, atStart: Together): Together {
    let together = atStart;
    const collectives = new Map(this.kernel.collectivesIn(block).map((collective) => [collective.index, collective]));
    block.statements.forEach((statement, index) => {
      const collective = collectives.get(index);
      if (collective && (this.hazards.isApart(collective) || !this.hasMembers(collective, together))) {
        this.collectives.set(statement, collective);
        together = this.afterStop(collective);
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

  private hasMembers(collective: Collective, together: Together): boolean {
    if (collective.instruction.mnemonic.properties.isBarrier) return together === this.wave;
    return typeof together === "string" || (together !== undefined && together === this.membersOf(collective));
  }

  private afterStop(collective: Collective): Together {
    const { apart } = this.hazards;
    const { isBarrier, convergence } = collective.instruction.mnemonic.properties;
    if (apart.warp.has(collective) || convergence === "implicit") return undefined;
    if (isBarrier && !apart.block.has(collective)) return this.wave;
    return holdsAll(collective, "warp") ? "warp" : this.membersOf(collective);
  }

  private membersOf(collective: Collective): Together {
    return collective.members ?? this.kernel.ssa.originOf(maskOf(collective.instruction), collective);
  }

  private common(a: Together, b: Together): Together {
    if (a === b || b === "block") return a;
    if (a === "block" || a === "warp") return b;
    return b === "warp" ? a : undefined;
  }
}
