// What the search for hazards needs to know of a kernel. The costly parts are worked out only when asked for.
import type { Instruction } from "../../ptx-frontend/index.js";
import type { Block, FlowGraph } from "../lowering/flow-graph.js";
import { cyclesOf, type Loop } from "../lowering/loops.js";
import { Control, leadingTo } from "./control.js";
import { Definitions, type Position } from "./definitions.js";
import { Divergence, LANES, WARPS } from "./divergence.js";
import { PRIVATE_FORMS } from "./forms.js";
import { mayRelease, roleOf, type Role } from "./roles.js";
import { awaitedPolls } from "./waits.js";

/** A fork at which lockstep fails: the lanes of one arm would wait for lanes that are held back in another. */
export interface Hazard {
  readonly fork: Block;
  /** `spin`, or the kind of the meetings or barriers. */
  readonly cause: string;
  /** The blocks from which a lane may yet do what is waited for. Absent if all is settled at the fork's join. */
  readonly pending?: ReadonlySet<Block>;
}

export interface Site extends Position {
  readonly instruction: Instruction;
}

export const blocksOf = (sites: readonly Site[]): Block[] => sites.map(({ block }) => block);
export const isNoBarrier = ({ statements: [first] }: Block): boolean => !first || roleOf(first) !== "barrier";

export class Survey {
  readonly control: Control;
  /** The blocks at which a thread polls for what it waits for. */
  readonly waits = new Set<Block>();
  /** The headers of the loops in which it does. */
  readonly spinLoops = new Set<Block>();
  readonly sites: Record<Role, Site[]> = { meeting: [], barrier: [], aligned: [], poll: [], fence: [] };
  /** The blocks that may do what a spin waits for. */
  readonly releases: readonly Block[];
  private readonly live: ReadonlySet<Block>;
  private knownDefinitions: Definitions | undefined;
  private knownDivergence: Divergence | undefined;

  constructor(
    readonly flow: FlowGraph,
    /** Whether a wave holds two warps. */
    readonly pairsWarps: boolean,
  ) {
    const { sites } = this;
    for (const block of flow.blocks) {
      block.statements.forEach((instruction, index) => {
        const role = roleOf(instruction);
        if (role && instruction.kind === "instruction") sites[role].push({ instruction, block, index });
      });
    }
    const polling = blocksOf([...sites.poll.filter(({ instruction }) => this.mayWaitOn(instruction)), ...sites.fence]);
    const pollingLoops = polling.length > 0 ? cyclesOf(flow, new Set(polling)) : [];
    this.releases = pollingLoops.length > 0 ? flow.blocks.filter(({ statements }) => statements.some(mayRelease)) : [];
    this.live = leadingTo([
      ...blocksOf([...sites.meeting, ...sites.barrier]),
      ...pollingLoops.map(({ header }) => header),
      ...this.releases,
    ]);
    this.control = new Control(flow.blocks, this.live);
    this.findWaits(pollingLoops);
  }

  get definitions(): Definitions {
    return (this.knownDefinitions ??= new Definitions(this.live));
  }

  /** Whether the lanes of a wave may take different ways there. */
  partsWave(fork: Block): boolean {
    return this.parts(fork, this.pairsWarps ? WARPS : LANES);
  }

  parts(fork: Block, level: number): boolean {
    return (
      (this.knownDivergence ??= new Divergence(this.flow.blocks, this.control, this.definitions)).ofFork(fork) >= level
    );
  }

  /** A whole warp waits at a counted barrier, so it holds up nobody unless it shares its wave. */
  private mayWaitOn({ mnemonic, destinations }: Instruction): boolean {
    if (mnemonic.form === PRIVATE_FORMS.testRound) return this.pairsWarps;
    return destinations.some((operand) => operand.kind !== "register" || operand.reads > 0);
  }

  private findWaits(loops: readonly Loop[]): void {
    const fences = new Set(blocksOf(this.sites.fence));
    for (const loop of loops) {
      const isFenced = [...loop.blocks].some((block) => fences.has(block));
      const mayPoll = (each: Instruction): boolean =>
        roleOf(each) === "poll" ? this.mayWaitOn(each) : isFenced && seesOthersWrites(each);
      const polls = awaitedPolls(loop, mayPoll, this.control, this.definitions);
      for (const block of polls) this.waits.add(block);
      if (polls.length > 0) this.spinLoops.add(loop.header);
    }
  }
}

function seesOthersWrites({ mnemonic: { opcode, modifiers } }: Instruction): boolean {
  return opcode === "ld" && !modifiers.nc && !/^(?:local|param|const)/.test(modifiers.space ?? "");
}
