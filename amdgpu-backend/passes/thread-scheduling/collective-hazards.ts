// Finds the collectives whose members may come to them at different instructions, or in different iterations.
//
//   @odd bra B;  shfl.sync.bfly.b32 x, x, 1, 31, -1;  bra JOIN;  B: shfl.sync.bfly.b32 y, y, 1, 31, -1;  JOIN:
import { branchesOf, ControlDependence, leadingTo } from "../../analysis/control-dependence.js";
import type { Block } from "../../analysis/flow-graph.js";
import { groupBy } from "../../analysis/grouping.js";
import { Loop, loopClosedBy, loopsAround, type Node } from "../../analysis/loops.js";
import { endOf, type Point } from "../../analysis/ssa.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import type { Hazards, Span } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";
import { hasMembersAtHand, isPartition, rollCallOf } from "./masks.js";
import { holdsAll, kindOf, maskOf, pairsAcross, promisesStep, type Scope, type Site } from "./sites.js";

/** The site that a lane comes to next. One that it may reach in this iteration or a later one counts as several. */
type Next = Site | "several";

export class CollectiveHazards {
  /** The blocks at whose start, and at whose end, lanes are known to be out of step. */
  private readonly entered = new Set<Block>();
  private readonly left = new Set<Block>();
  private knownAhead: ReadonlySet<Block> | undefined;

  constructor(
    private readonly kernel: KernelAnalyses,
    private readonly scope: Scope,
    private readonly uniformity: Uniformity,
    private readonly hazards: Hazards,
  ) {}

  find(): void {
    const sites = this.kernel.sites.filter((site) => this.pairs(site));
    for (const [kind, all] of groupBy(sites, ({ instruction }) => kindOf(instruction))) {
      const alike = this.withoutSelfContained(all);
      // Sites with different constant masks never pair. Any other mask may turn out to be one of those.
      const constants = new Set(alike.flatMap(({ members }) => members ?? []));
      for (const constant of constants.size > 0 ? constants : [undefined]) {
        const group = alike.filter(({ members }) => members === constant || members === undefined);
        for (const branch of this.partingBranches(group)) this.afterBranch(kind, branch);
      }
      for (const site of this.staggeredSites(alike)) this.markAllAfter(kind, site).add(site.block);
      for (const loop of new Set(alike.flatMap(({ block }) => loopsAround(block))))
        if (!loop.isReducible) for (const block of loop.blocks) this.markAllAfter(kind, { block, index: 0 }).add(loop);
    }
  }

  private pairs({ instruction }: Site): boolean {
    return pairsAcross(instruction.mnemonic, this.scope);
  }

  /** A site whose members are at hand pairs with no other, unless some of them may have come to one on the way. */
  private withoutSelfContained(sites: readonly Site[]): Site[] {
    const { kernel, uniformity } = this;
    const open = new Set(sites.filter((site) => !hasMembersAtHand(site, kernel, uniformity)));
    const blocks = [...new Set([...open].map(({ block }) => block))];
    const mayMeetOpen = (site: Site): boolean => {
      const source = rollCallOf(maskOf(site.instruction), site, kernel.ssa)?.block;
      const last = loopsAround(site.block).findLast((loop) => !source || !loop.contains(source)) ?? site.block;
      return blocks.some((block) => block !== source && source?.dominates(block) && block.position <= last.position);
    };
    return sites.filter((site) => open.has(site) || mayMeetOpen(site));
  }

  /**
   * The divergent branches after which lanes may be bound for different sites of the group. A way that leads to another
   * collective of all the threads first does not count: if some took it and some did not, they would wait for ever.
   */
  private partingBranches(group: readonly Site[]): Block[] {
    if (group.length === 1 && !group[0]?.block.loop) return [];
    const next = this.nextSites(new Set(group));
    const control = new ControlDependence(this.kernel.nodes, (block) => next.has(block));
    const scatters = (branch: Block): boolean => {
      const bound = branch.successors.flatMap((successor) => nextAlong(branch, successor, next) ?? []);
      return bound.some((site) => site === "several" || site !== bound[0]);
    };
    return branchesOf(control.controllingRuns([...new Set(group.map(({ block }) => block))]))
      .filter((branch) => scatters(branch) && this.uniformity.diverges(branch))
      .sort((a, b) => a.position - b.position);
  }

  private nextSites(group: ReadonlySet<Site>): Map<Block, Next> {
    const firstIn = (block: Block): Site | undefined =>
      this.kernel.sitesIn(block).find((site) => group.has(site) || holdsAll(site, this.scope));
    const next = new Map<Block, Next>();
    for (const site of group) if (firstIn(site.block) === site) next.set(site.block, site);
    for (let changed = [...next.keys()], block; (block = changed.pop());) {
      for (const predecessor of block.predecessors.filter((each) => !firstIn(each))) {
        const [known, offered] = [next.get(predecessor), nextAlong(predecessor, block, next)];
        if (!offered || known === offered || known === "several") continue;
        next.set(predecessor, known ? "several" : offered);
        changed.push(predecessor);
      }
    }
    return next;
  }

  /** Those at which a lane may name another that comes with a different mask, and takes the first lane's later. */
  private staggeredSites(sites: readonly Site[]): Site[] {
    const { ssa } = this.kernel;
    const open = sites.filter(({ members }) => members === undefined);
    if (open.length === 0) return [];
    const [only, other] = new Set(sites.map((site) => ssa.originOf(maskOf(site.instruction), site)));
    if (!other && only && "block" in only && !only.block.loop) return [];
    return open.filter((site) => !isPartition(maskOf(site.instruction), site, ssa, this.uniformity));
  }

  private afterBranch(cause: string, branch: Block): void {
    if (this.left.has(branch)) return;
    const balanced = this.balancedRegion(branch);
    if (!balanced) {
      this.markAllAfter(cause, endOf(branch));
      return;
    }
    const span = this.hazards.add(cause);
    for (const node of balanced) {
      span.add(node);
      if (node instanceof Loop) continue;
      for (const site of this.kernel.sitesIn(node)) if (this.pairs(site)) this.hazards.apart[this.scope].add(site);
    }
  }

  /** The nodes between a branch and its join, if all lanes pass equally many collectives there and so are in step again. */
  private balancedRegion(branch: Block): Node[] | undefined {
    const { control } = this.kernel;
    const join = control.joinOf(branch);
    const counts = new Map<Node, number>(control.waysFrom(branch).map((way) => [way, 0]));
    for (const [node, before] of counts) {
      if (node === join) continue;
      const sites = (node instanceof Loop ? node.blocks : [node]).flatMap((block) => this.kernel.sitesIn(block));
      const passed = sites.filter((site) => this.pairs(site));
      if (passed.some((site) => node instanceof Loop || !holdsAll(site, this.scope))) return undefined;
      for (const way of control.waysFrom(node)) {
        if ((counts.get(way) ?? before + passed.length) !== before + passed.length) return undefined;
        counts.set(way, before + passed.length);
      }
    }
    return join && [...counts.keys()].filter((node) => node !== join);
  }

  /** Once some lanes are a collective ahead of others, any two may pair, until the program promises otherwise. */
  private markAllAfter(cause: string, start: Point): Span {
    const span = this.hazards.add(cause);
    for (let points = [start], point; (point = points.pop());) {
      const { block, index } = point;
      const sites = this.kernel.sitesIn(block).filter((site) => site.index >= index);
      const end = sites.findIndex((site) => promisesStep(site, this.scope));
      for (const site of end < 0 ? sites : sites.slice(0, end))
        if (this.pairs(site)) this.hazards.apart[this.scope].add(site);
      if (end >= 0) continue;
      this.left.add(block);
      for (const successor of block.successors.filter((each) => this.ahead.has(each))) {
        span.add(successor);
        span.add(loopClosedBy(block, successor) ?? successor);
        if (!this.entered.has(successor)) points.push({ block: successor, index: 0 });
        this.entered.add(successor);
      }
    }
    return span;
  }

  /** The blocks that lead to a site which pairs, before any promise. */
  private get ahead(): ReadonlySet<Block> {
    const firstIn = (block: Block): Site | undefined =>
      this.kernel.sitesIn(block).find((site) => this.pairs(site) || promisesStep(site, this.scope));
    return (this.knownAhead ??= leadingTo(
      this.kernel.sites.filter((site) => this.pairs(site) && firstIn(site.block) === site).map(({ block }) => block),
      (block) => !firstIn(block),
    ));
  }
}

function nextAlong(from: Block, to: Block, next: ReadonlyMap<Block, Next>): Next | undefined {
  const site = next.get(to);
  return typeof site === "object" && loopClosedBy(from, to)?.contains(site.block) ? "several" : site;
}
