// Finds the collectives whose members may come to them at different instructions, or in different iterations.
//
//   @odd bra B;  shfl.sync.bfly.b32 x, x, 1, 31, -1;  bra JOIN;  B: shfl.sync.bfly.b32 y, y, 1, 31, -1;  JOIN:
import { groupBy } from "../../../support/collections.js";
import { branchesOf, ControlDependence, leadingTo } from "../../analysis/control-dependence.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import type { Block, CfgNode, Point } from "../../mir/cfg.js";
import { endOf, Loop } from "../../mir/cfg.js";
import { loopClosedBy, loopsAround } from "../../mir/loops.js";
import { type Collective, holdsAll, isAligned, kindOf, maskOf, pairsAcross, type ThreadScope } from "./collectives.js";
import type { Hazards, NodeRange } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";
import { hasConvergedMembers, isPartition, maskSourceOf } from "./masks.js";

/**
 * The collective that a lane comes to next. One that it may reach in this iteration or a later one counts as several.
 */
type Next = Collective | "several";

export class CollectiveHazards {
  /** The blocks at whose start, and at whose end, lanes are known to be out of step. The former are by where that ends. */
  private readonly entered = new Map<Collective | undefined, Set<Block>>();
  private readonly left = new Set<Block>();
  private knownAhead: ReadonlySet<Block> | undefined;
  private knownNextOfKinds: ReadonlyMap<Block, Next>[] | undefined;

  constructor(
    private readonly kernel: KernelAnalyses,
    private readonly scope: ThreadScope,
    private readonly uniformity: Uniformity,
    private readonly hazards: Hazards,
  ) {}

  find(): void {
    const collectives = this.kernel.collectives.filter((collective) => this.pairs(collective));
    for (const [kind, all] of groupBy(collectives, ({ instruction }) => kindOf(instruction))) {
      const alike = this.withoutConverged(all);
      // Those with different constant masks never pair. Any other mask may turn out to be one of those.
      const constants = new Set(alike.flatMap(({ members }) => members ?? []));
      for (const constant of constants.size > 0 ? constants : [undefined]) {
        const group = alike.filter(({ members }) => members === constant || members === undefined);
        for (const branch of this.divergentBranches(group)) this.afterBranch(kind, branch);
      }
      for (const collective of this.staggeredCollectives(alike))
        this.markAllAfter(kind, collective).add(collective.block);
      for (const loop of new Set(alike.flatMap(({ block }) => loopsAround(block))))
        if (!loop.isReducible) for (const block of loop.blocks) this.markAllAfter(kind, { block, index: 0 }).add(loop);
    }
  }

  private pairs({ instruction }: Collective): boolean {
    return pairsAcross(instruction.mnemonic, this.scope);
  }

  /**
   * Leaves out the collectives whose members are converged, unless some of those may stop at another one on the way.
   */
  private withoutConverged(collectives: readonly Collective[]): Collective[] {
    const { kernel, uniformity } = this;
    const open = new Set(collectives.filter((collective) => !hasConvergedMembers(collective, kernel, uniformity)));
    const blocks = [...new Set([...open].map(({ block }) => block))];
    const mayMeetOpen = (collective: Collective): boolean => {
      const source = maskSourceOf(maskOf(collective.instruction), collective, kernel.ssa)?.block;
      const last =
        loopsAround(collective.block).findLast((loop) => !source || !loop.contains(source)) ?? collective.block;
      return blocks.some((block) => block !== source && source?.dominates(block) && block.position <= last.position);
    };
    return collectives.filter((collective) => open.has(collective) || mayMeetOpen(collective));
  }

  /**
   * The divergent branches after which lanes may be bound for different collectives of the group. A path that first
   * leads to another collective of all the threads does not count: if only some took it, they would wait for ever.
   */
  private divergentBranches(group: readonly Collective[]): Block[] {
    if (group.length === 1 && !group[0]?.block.loop) return [];
    const next = this.nextCollectives(new Set(group), (other) => holdsAll(other, this.scope));
    const control = new ControlDependence(this.kernel.nodes, (block) => next.has(block));
    const scatters = (branch: Block): boolean => {
      const bound = branch.successors.flatMap((successor) => nextAlong(branch, successor, next) ?? []);
      return bound.some((collective) => collective === "several" || collective !== bound[0]);
    };
    return branchesOf(control.controllingRuns([...new Set(group.map(({ block }) => block))]))
      .filter((branch) => scatters(branch) && this.uniformity.diverges(branch))
      .sort((a, b) => a.position - b.position);
  }

  private nextCollectives(
    group: ReadonlySet<Collective>,
    blocksPath: (other: Collective) => boolean,
  ): Map<Block, Next> {
    const firstIn = (block: Block): Collective | undefined =>
      this.kernel.collectivesIn(block).find((collective) => group.has(collective) || blocksPath(collective));
    const next = new Map<Block, Next>();
    for (const collective of group)
      if (firstIn(collective.block) === collective) next.set(collective.block, collective);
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

  /** The collectives at which a lane's mask may name another lane that has a different mask, and so must come again. */
  private staggeredCollectives(collectives: readonly Collective[]): Collective[] {
    const { ssa } = this.kernel;
    const open = collectives.filter(({ members }) => members === undefined);
    if (open.length === 0) return [];
    const [only, other] = new Set(
      collectives.map((collective) => ssa.originOf(maskOf(collective.instruction), collective)),
    );
    if (!other && only && "block" in only && !only.block.loop) return [];
    return open.filter((collective) => !isPartition(maskOf(collective.instruction), collective, ssa, this.uniformity));
  }

  private afterBranch(cause: string, branch: Block): void {
    if (this.left.has(branch)) return;
    const balanced = this.balancedRegion(branch);
    if (!balanced) {
      this.markAllAfter(cause, endOf(branch), this.reconvergenceAfter(branch));
      return;
    }
    const range = this.hazards.add(cause);
    for (const node of balanced) {
      range.add(node);
      if (node instanceof Loop) continue;
      for (const collective of this.kernel.collectivesIn(node))
        if (this.pairs(collective)) this.hazards.apart[this.scope].add(collective);
    }
  }

  /** The nodes between a branch and its immediate post-dominator, if every path through them has equally many
   * collectives, so that the lanes are in step again afterwards. */
  private balancedRegion(branch: Block): CfgNode[] | undefined {
    const { control } = this.kernel;
    const postDominator = control.postDominatorOf(branch);
    const counts = new Map<CfgNode, number>(control.successorsOf(branch).map((successor) => [successor, 0]));
    for (const [node, before] of counts) {
      if (node === postDominator) continue;
      const collectives = (node instanceof Loop ? node.blocks : [node]).flatMap((block) =>
        this.kernel.collectivesIn(block),
      );
      const passed = collectives.filter((collective) => this.pairs(collective));
      if (passed.some((collective) => node instanceof Loop || !holdsAll(collective, this.scope))) return undefined;
      for (const successor of control.successorsOf(node)) {
        if ((counts.get(successor) ?? before + passed.length) !== before + passed.length) return undefined;
        counts.set(successor, before + passed.length);
      }
    }
    return postDominator && [...counts.keys()].filter((node) => node !== postDominator);
  }

  /**
   * A collective of the whole warp that is the next of its kind on every path from the branch, within one iteration of
   * its loops. Whatever lanes do on the way, they all leave it together.
   */
  private reconvergenceAfter(branch: Block): Collective | undefined {
    if (this.scope !== "warp") return undefined;
    const candidates = this.nextOfKinds.flatMap((next) => {
      const [only, other] = new Set(branch.successors.flatMap((each) => nextAlong(branch, each, next) ?? []));
      return !other && typeof only === "object" && holdsAll(only, "warp") && isReducible(only.block) ? only : [];
    });
    return candidates.sort((a, b) => a.block.position - b.block.position || a.index - b.index)[0];
  }

  private get nextOfKinds(): ReadonlyMap<Block, Next>[] {
    const pairing = (): Collective[] => this.kernel.collectives.filter((collective) => this.pairs(collective));
    return (this.knownNextOfKinds ??= Array.from(
      groupBy(pairing(), ({ instruction }) => kindOf(instruction)).values(),
      (group) => this.nextCollectives(new Set(group), () => false),
    ));
  }

  /**
   * Once some lanes are a collective ahead of others, any two may pair, up to the `reconvergence` or the next one that
   * is `.aligned`.
   */
  private markAllAfter(cause: string, start: Point, reconvergence?: Collective): NodeRange {
    const range = this.hazards.add(cause);
    const entered = this.entered.get(reconvergence) ?? new Set();
    this.entered.set(reconvergence, entered);
    for (let points = [start], point; (point = points.pop());) {
      const { block, index } = point;
      const collectives = this.kernel.collectivesIn(block).filter((collective) => collective.index >= index);
      const end = collectives.findIndex(
        (collective) => collective === reconvergence || isAligned(collective, this.scope),
      );
      for (const collective of end < 0 ? collectives : collectives.slice(0, end))
        if (this.pairs(collective)) this.hazards.apart[this.scope].add(collective);
      if (end >= 0) continue;
      this.left.add(block);
      for (const successor of block.successors.filter((each) => this.ahead.has(each))) {
        range.add(successor);
        range.add(loopClosedBy(block, successor) ?? successor);
        if (!entered.has(successor)) points.push({ block: successor, index: 0 });
        entered.add(successor);
      }
    }
    return range;
  }

  /** The blocks that lead to a collective which pairs, with no `.aligned` one on the way. */
  private get ahead(): ReadonlySet<Block> {
    const firstIn = (block: Block): Collective | undefined =>
      this.kernel
        .collectivesIn(block)
        .find((collective) => this.pairs(collective) || isAligned(collective, this.scope));
    return (this.knownAhead ??= leadingTo(
      this.kernel.collectives
        .filter((collective) => this.pairs(collective) && firstIn(collective.block) === collective)
        .map(({ block }) => block),
      (block) => !firstIn(block),
    ));
  }
}

function isReducible(block: Block): boolean {
  return loopsAround(block).every((loop) => loop.isReducible);
}

function nextAlong(from: Block, to: Block, next: ReadonlyMap<Block, Next>): Next | undefined {
  const collective = next.get(to);
  return typeof collective === "object" && loopClosedBy(from, to)?.contains(collective.block) ? "several" : collective;
}
