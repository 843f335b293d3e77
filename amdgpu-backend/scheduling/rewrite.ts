// Writes a kernel anew with each region under its dispatcher.
import type { Instruction, Label, Statement } from "../../ptx-frontend/index.js";
import synchronization from "../../ptx-frontend/instructions/synchronization.js";
import type { Block } from "../lowering/flow-graph.js";
import { cyclesOf } from "../lowering/loops.js";
import { Dispatcher } from "./dispatcher.js";
import { PRIVATE_FORMS } from "./forms.js";
import { groupBy } from "./grouping.js";
import { Listing, newLabel } from "./listing.js";
import { Rendezvous } from "./rendezvous.js";
import { kindOf, maskOf, roleOf } from "./roles.js";
import type { Hazard, Survey } from "./survey.js";

/** These do nothing but wait, so nothing is gained by running them in place. */
const ALWAYS_SHARED = [synchronization.warpBarrier, PRIVATE_FORMS.joinRound];

/** A stop is a place where a lane may wait for others. */
type Stop = { readonly site: Instruction; readonly isShared: boolean } | "gather";

interface Region {
  readonly dispatcher: Dispatcher;
  readonly spins: boolean;
  readonly rendezvous: ReadonlyMap<string, Rendezvous>;
}

export class Rewriting {
  private readonly code = new Listing(0);
  private readonly labels: readonly Label[];
  private readonly regions = new Map<Block, Region>();
  private readonly stops = new Map<Statement, Stop>();
  /** The kinds of meeting that lanes may come to at different places. */
  private readonly scattered: ReadonlySet<string>;
  /** The headers of loops in which a lane may stop or spin. Going round one is a yield, so no lane resumes inside a loop. */
  private readonly yielding: ReadonlySet<Block>;
  /** The blocks of the other loops, which run to their end within a round. */
  private readonly unbroken: ReadonlySet<Block>;

  constructor(
    private readonly survey: Survey,
    hazards: readonly Hazard[],
    regions: readonly ReadonlySet<Block>[],
  ) {
    const { flow } = survey;
    this.labels = flow.blocks.map(newLabel);
    this.scattered = new Set(hazards.map(({ cause }) => cause));
    for (const blocks of regions) this.planRegion(blocks);
    const halts = (block: Block): boolean =>
      survey.waits.has(block) || block.statements.some((statement) => this.stops.has(statement));
    const halting = new Set([...this.regions.keys()].filter(halts));
    this.yielding = new Set(cyclesOf(flow, halting).map(({ header }) => header));
    const others = cyclesOf(flow, new Set(this.regions.keys())).filter(({ header }) => !this.yielding.has(header));
    this.unbroken = new Set(others.flatMap(({ blocks }) => [...blocks]));
  }

  write(): Statement[] {
    for (const block of this.survey.flow.blocks) this.writeBlock(block);
    for (const { dispatcher } of new Set(this.regions.values())) dispatcher.writeLoop();
    return this.code.statements;
  }

  private planRegion(blocks: ReadonlySet<Block>): void {
    const kinds = groupBy(
      [...blocks].flatMap((block) => this.planStops(block)),
      kindOf,
    );
    const { definitions } = this.survey;
    const rendezvous = new Map(Array.from(kinds, ([kind, sites]) => [kind, new Rendezvous(sites, definitions)]));
    const spins = [...blocks].some((block) => this.survey.waits.has(block));
    const region = { dispatcher: new Dispatcher(this.code), rendezvous, spins };
    for (const block of blocks) this.regions.set(block, region);
  }

  /**
   * A meeting that all its members come to at one place stays there, behind a warp barrier, which also serves the
   * block's next meetings under that mask. Returns the instructions that lanes wait at.
   */
  private planStops({ statements }: Block): Instruction[] {
    const { definitions } = this.survey;
    const sites: Instruction[] = [];
    let together: unknown;
    for (const step of statements) {
      const role = roleOf(step);
      if (step.kind !== "instruction" || !role || role === "poll" || role === "fence") continue;
      const isShared =
        role === "barrier" || ALWAYS_SHARED.includes(step.mnemonic.form) || this.scattered.has(kindOf(step));
      const members = isShared ? undefined : role === "aligned" ? role : definitions.identityOf(maskOf(step));
      if (members !== undefined && members === together) continue;
      together = members;
      const site = isShared || role === "aligned" ? step : new Listing(step.at).emit("bar.warp.sync", maskOf(step));
      this.stops.set(step, role === "aligned" ? "gather" : { site, isShared });
      if (role !== "aligned") sites.push(site);
    }
    return sites;
  }

  private writeBlock(block: Block): void {
    const { code } = this;
    const detours = new Map<Block, Label>();
    const wayTo = (target: Block): Label => {
      if (!this.needsDetour(block, target)) return this.labelOf(target);
      const detour = detours.get(target) ?? newLabel();
      detours.set(target, detour);
      return detour;
    };
    code.keep(this.labelOf(block));
    for (const step of block.statements) {
      if (step.kind !== "branch") this.writeStep(step, this.regions.get(block));
      else
        code.keep({
          ...step,
          targets: step.targets.map(({ label }) => ({ label: wayTo(this.survey.flow.blockAt(label)) })),
        });
    }
    const last = block.statements.at(-1);
    const fallsThrough = !last || last.kind === "instruction" || last.kind === "call" || last.guard;
    if (!block.next) code.keep({ kind: "ret", at: 0, guard: undefined });
    else if (fallsThrough) code.jump(wayTo(block.next));
    for (const [target, detour] of detours) {
      code.keep(detour);
      this.writeDetour(block, target);
    }
  }

  private writeStep(step: Statement, region: Region | undefined): void {
    const { code } = this;
    const stop = this.stops.get(step);
    if (stop === "gather") region?.dispatcher.gather();
    else if (stop && region) {
      const rendezvous = region.rendezvous.get(kindOf(stop.site)) as Rendezvous;
      rendezvous.bringOperands(code, stop.site);
      region.dispatcher.waitAt(rendezvous.instruction);
      rendezvous.takeResults(code, stop.site);
      if (stop.isShared) return;
    }
    code.keep(step);
  }

  private needsDetour(from: Block, to: Block): boolean {
    const region = this.regions.get(to);
    if (region !== this.regions.get(from)) return true;
    if (to.order <= from.order) return region !== undefined && this.yielding.has(to);
    return region?.spins === true && this.unbroken.has(to) && !this.unbroken.has(from);
  }

  /** Regions never touch, so an edge enters one, leaves one or stays in one. */
  private writeDetour(from: Block, to: Block): void {
    const [source, target, label] = [this.regions.get(from), this.regions.get(to), this.labelOf(to)];
    if (!source) target?.dispatcher.enter(label);
    else if (!target) source.dispatcher.leave(label);
    else if (source.spins && !this.survey.spinLoops.has(to)) source.dispatcher.lingerAt(label);
    else source.dispatcher.yieldTo(label);
  }

  private labelOf({ order }: Block): Label {
    return this.labels[order] as Label;
  }
}
