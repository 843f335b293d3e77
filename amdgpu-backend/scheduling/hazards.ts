// Finds the forks at which lockstep fails: where the lanes of one arm would wait for lanes that are held back in another.
import type { Instruction } from "../../ptx-frontend/index.js";
import type { Block, FlowGraph } from "../lowering/flow-graph.js";
import { cyclesOf, type Loop } from "../lowering/loops.js";
import { Control, forksOf, leadingTo, type Arm } from "./control.js";
import { Definitions, type Position } from "./definitions.js";
import { Divergence, LANES, ROWS, WARPS } from "./divergence.js";
import { PRIVATE_FORMS } from "./forms.js";
import { groupBy } from "./grouping.js";
import {
  isBarrierKind,
  kindOf,
  maskOf,
  mayNeedScheduling,
  mayRelease,
  roleOf,
  WHOLE_WARP,
  type Role,
} from "./roles.js";
import { awaitedPolls } from "./waits.js";

export interface Hazard {
  readonly fork: Block;
  /** `spin`, or the kind of the meetings or barriers. */
  readonly cause: string;
  /** The blocks from which a lane may yet do what is waited for. Absent if all is settled at the fork's join. */
  readonly pending?: ReadonlySet<Block>;
}

interface Site extends Position {
  readonly instruction: Instruction;
}

/** Sites that wait for the same threads. */
interface Group {
  readonly sites: readonly Site[];
  /** Where their mask is computed. It knows of the forks before that. */
  readonly since?: Block;
}

const blocksOf = (sites: readonly Site[]): Block[] => sites.map(({ block }) => block);
const isNoBarrier = ({ statements: [first] }: Block): boolean => !first || roleOf(first) !== "barrier";

export class Hazards {
  readonly control: Control;
  /** The blocks at which a thread polls for what it waits for. */
  readonly waits = new Set<Block>();
  /** The headers of the loops in which it does. */
  readonly spinLoops = new Set<Block>();
  private readonly sites: Record<Role, Site[]> = { meeting: [], barrier: [], aligned: [], poll: [], fence: [] };
  private readonly pollingLoops: readonly Loop[];
  private readonly releases: readonly Block[];
  private readonly live: ReadonlySet<Block>;
  private knownDefinitions: Definitions | undefined;
  private knownDivergence: Divergence | undefined;

  constructor(
    private readonly flow: FlowGraph,
    /** Whether a wave holds two warps. */
    private readonly pairsWarps: boolean,
  ) {
    const { sites } = this;
    for (const block of flow.blocks) {
      block.statements.forEach((instruction, index) => {
        const role = roleOf(instruction);
        if (role && instruction.kind === "instruction") sites[role].push({ instruction, block, index });
      });
    }
    const polling = blocksOf([...sites.poll.filter(({ instruction }) => this.mayWaitOn(instruction)), ...sites.fence]);
    this.pollingLoops = polling.length > 0 ? cyclesOf(flow, new Set(polling)) : [];
    this.releases =
      this.pollingLoops.length > 0 ? flow.blocks.filter(({ statements }) => statements.some(mayRelease)) : [];
    this.live = leadingTo([
      ...blocksOf([...sites.meeting, ...sites.barrier]),
      ...this.pollingLoops.map(({ header }) => header),
      ...this.releases,
    ]);
    this.control = new Control(flow.blocks, this.live);
  }

  get definitions(): Definitions {
    return (this.knownDefinitions ??= new Definitions(this.live));
  }

  find(): Hazard[] {
    const sites = [...this.sites.meeting, ...this.sites.barrier].filter(({ instruction }) =>
      mayNeedScheduling(instruction.mnemonic, this.pairsWarps),
    );
    const kinds = groupBy(sites, ({ instruction }) => kindOf(instruction));
    return [...this.spins(), ...[...kinds].flatMap(([kind, some]) => this.missedMeetings(kind, some))];
  }

  /** Whether the lanes of a wave may take different ways there. */
  partsWave(fork: Block): boolean {
    return this.parts(fork, this.pairsWarps ? WARPS : ROWS);
  }

  private parts(fork: Block, level: number): boolean {
    return (this.knownDivergence ??= new Divergence(this.control, this.definitions)).ofFork(fork) >= level;
  }

  /** A whole warp waits at a counted barrier, so it holds up nobody unless it shares its wave. */
  private mayWaitOn({ mnemonic, destinations }: Instruction): boolean {
    if (mnemonic.form === PRIVATE_FORMS.testRound) return this.pairsWarps;
    return destinations.some((operand) => operand.kind !== "register" || operand.reads > 0);
  }

  /** One arm spins, and another leads to a write before the next barrier. */
  private spins(): Hazard[] {
    const fences = new Set(blocksOf(this.sites.fence));
    for (const loop of this.pollingLoops) {
      const isFenced = [...loop.blocks].some((block) => fences.has(block));
      const mayPoll = (each: Instruction): boolean =>
        roleOf(each) === "poll" ? this.mayWaitOn(each) : isFenced && loadsSharedMemory(each);
      const polls = awaitedPolls(loop, mayPoll, this.control, this.definitions);
      for (const block of polls) this.waits.add(block);
      if (polls.length > 0) this.spinLoops.add(loop.header);
    }
    if (this.waits.size === 0) return [];
    const arms = this.control.enclosing(this.waits);
    const releasing = (forks: ReadonlySet<Arm>, pending: ReadonlySet<Block>): Hazard[] =>
      this.forksBetween(forks, ({ entry }) => pending.has(entry))
        .filter((fork) => this.partsWave(fork))
        .map((fork) => ({ fork, cause: "spin", pending }));
    const beforeBarriers = leadingTo(this.releases, isNoBarrier);
    if (this.pairsWarps) return releasing(arms, beforeBarriers);

    // No lane passes a meeting of the whole warp while others spin, unless they can come to one themselves.
    const meeting = new Set(forksOf(this.control.enclosing(blocksOf(this.sites.meeting))));
    const gates = new Set(blocksOf(this.sites.meeting).filter((block) => this.meetsWarpFirst(block)));
    const isOpen = (block: Block): boolean => isNoBarrier(block) && !gates.has(block);
    const armsWhere = (meets: boolean): Set<Arm> =>
      new Set([...arms].filter(({ fork }) => meeting.has(fork) === meets));
    return [
      ...releasing(armsWhere(true), beforeBarriers),
      ...releasing(armsWhere(false), leadingTo(this.releases.filter(isOpen), isOpen)),
    ];
  }

  private meetsWarpFirst({ statements }: Block): boolean {
    const first = statements.find((step) => roleOf(step) === "meeting" || mayRelease(step));
    if (first?.kind !== "instruction" || roleOf(first) !== "meeting") return false;
    return this.definitions.constantOf(maskOf(first)) === this.definitions.constantOf(WHOLE_WARP);
  }

  /** Two arms hold a site, or one does and the lanes of another go on to a later one. */
  private missedMeetings(cause: string, sites: readonly Site[]): Hazard[] {
    const { control } = this;
    const isBarrier = isBarrierKind(cause);
    const waitsForWarps = isBarrier && this.pairsWarps;
    const enclosing = control.enclosing(blocksOf(sites));
    const parting = new Set([...enclosing].filter(({ fork }) => this.parts(fork, waitsForWarps ? WARPS : ROWS)));
    if (parting.size === 0) return [];

    const inOneArm = ({ sites: group, since }: Group): Block[] => {
      const arms = control.enclosing(blocksOf(group), (fork) => since?.dominates(fork) ?? true);
      if (arms.size === 0) return [];
      const ahead = leadingTo(blocksOf(group), isNoBarrier);
      const forks = this.forksBetween(arms, ({ entry }) => ahead.has(entry));
      return forks.filter((fork) => this.parts(fork, waitsForWarps ? WARPS : LANES));
    };
    const groups = isBarrier ? [{ sites }] : this.byMask(sites);
    const suspects = new Set([...this.forksBetween(parting, (arm) => parting.has(arm)), ...groups.flatMap(inOneArm)]);
    if (suspects.size === 0) return [];

    const firsts = this.firstSites(sites);
    const scatters = (fork: Block): boolean => {
      const bound = control.armsOf(fork).map(({ entry }) => (entry.order > fork.order ? firsts.get(entry) : "several"));
      return bound.some((site) => site === "several" || site !== bound[0]);
    };
    const counts = this.countSites(sites, enclosing);
    const pending = leadingTo(blocksOf(sites), (block) => isBarrier || isNoBarrier(block));
    return [...suspects]
      .filter(scatters)
      .map((fork) => ({ fork, cause, ...(Number.isNaN(counts.get(fork)) && { pending }) }));
  }

  /** For each block, the block of the next site. Lanes that are all bound for one, in one round of its loop, join there. */
  private firstSites(sites: readonly Site[]): Map<Block, Block | "several"> {
    const own = new Set(blocksOf(sites));
    const headers = new Set(cyclesOf(this.flow, own).map(({ header }) => header));
    const firsts = new Map<Block, Block | "several">(Array.from(own, (block) => [block, block]));
    for (let changed = [...own], block; (block = changed.pop());) {
      for (const each of block.predecessors.filter((predecessor) => !own.has(predecessor))) {
        const [known, goesRound] = [firsts.get(each), headers.has(block) && each.order >= block.order];
        const offered = (goesRound ? undefined : firsts.get(block)) ?? "several";
        if (known === offered || known === "several") continue;
        firsts.set(each, known ? "several" : offered);
        changed.push(each);
      }
    }
    return firsts;
  }

  /** A mask that a vote gave is taken to name only lanes that come the same way, if just one arm uses it. */
  private byMask(sites: readonly Site[]): Group[] {
    const { definitions } = this;
    const groups = groupBy(sites, (site) => {
      const mask = maskOf(site.instruction);
      return definitions.constantOf(mask, site) ?? definitions.originOf(mask, site);
    });
    return [...groups].flatMap(([origin, sites]): Group[] => {
      if (typeof origin === "number" || !("step" in origin)) return [{ sites }];
      return roleOf(origin.step) === "meeting" ? [] : [{ sites, since: origin.block }];
    });
  }

  /** The forks of `arms` that have another arm which passes `test`. */
  private forksBetween(arms: ReadonlySet<Arm>, test: (other: Arm) => boolean): Block[] {
    return forksOf(arms).filter((fork) => {
      const all = this.control.armsOf(fork);
      const [own, others] = [all.filter((arm) => arms.has(arm)), all.filter(test)];
      return others.some((other) => own.length > 1 || other !== own[0]);
    });
  }

  /** How many sites a lane passes between each fork and its join, or NaN if that depends on its way. */
  private countSites(sites: readonly Site[], enclosing: ReadonlySet<Arm>): Map<Block, number> {
    const own = new Map<Block, number>();
    for (const { block } of sites) own.set(block, (own.get(block) ?? 0) + 1);
    // A fork that is met before it is counted lies in a loop.
    const counts = new Map(forksOf(enclosing).map((fork) => [fork, NaN]));
    for (const fork of [...counts.keys()].sort((a, b) => b.order - a.order)) {
      const [first = NaN, ...others] = this.control
        .armsOf(fork)
        .map(({ blocks }) => blocks.reduce((sum, block) => sum + (own.get(block) ?? 0) + (counts.get(block) ?? 0), 0));
      if (others.every((count) => count === first)) counts.set(fork, first);
    }
    return counts;
  }
}

function loadsSharedMemory({ mnemonic: { opcode, modifiers } }: Instruction): boolean {
  return opcode === "ld" && !modifiers.nc && !/^(?:local|param|const)/.test(modifiers.space ?? "");
}
