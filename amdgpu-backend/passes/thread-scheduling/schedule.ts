// Lets the threads of a wave wait for each other, in the kernels where they may have to. docs/scheduling.md explains.
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type { Register, Statement } from "../../../ptx-frontend/index.js";
import type { Block } from "../../analysis/flow-graph.js";
import { Loop } from "../../analysis/loops.js";
import type { Definition } from "../../analysis/ssa.js";
import { Uniformity } from "../../analysis/uniformity.js";
import { WARP_SIZE } from "../../idioms/lanes.js";
import type { CallGraph } from "../../lowering/call-graph.js";
import { declaredExtent } from "../../lowering/launch-bounds.js";
import { CollectiveHazards } from "./collective-hazards.js";
import { Hazards, type Span } from "./hazards.js";
import { FlatKernel, refusal } from "./inline.js";
import { KernelAnalyses } from "./kernel-analyses.js";
import { findWaitingRecursion } from "./recursion.js";
import { findRegions } from "./regions.js";
import { Rewriting } from "./rewrite.js";
import { pairsAcross, type Scope } from "./sites.js";
import { findSpinHazards } from "./spin-hazards.js";
import { Stops } from "./stops.js";

export interface Schedule {
  /** The kernel's new body, if it needs one. */
  readonly statements?: readonly Statement[];
  /** For some of its registers, the one whose storage they share. */
  readonly slots?: ReadonlyMap<Register, Register>;
  /** Its first block before that, with the callees inlined. */
  readonly original?: Block;
  /** Why: `spin`, or kinds of collective. */
  readonly causes: readonly string[];
  /** How many of its statements run under a dispatcher, and at how many collectives lanes stop. */
  readonly extent: number;
  readonly stops: number;
}

export interface Schedules {
  readonly general: Schedule;
  /** A cheaper one for blocks whose width is a multiple of 32, if there is one. */
  readonly aligned?: Schedule;
}

const LOCKSTEP: Schedule = { causes: [], extent: 0, stops: 0 };

export class ThreadScheduler {
  private analyses: KernelAnalyses | undefined;
  private readonly known = new Map<Scope, Schedules>();

  constructor(private readonly graph: CallGraph) {}

  /** Where two warps share a wave, they must be told apart too. */
  schedulesFor(warpsInWave: number): Schedules {
    const wave = warpsInWave > 1 ? "block" : "warp";
    const schedules = this.known.get(wave) ?? this.choose(wave);
    this.known.set(wave, schedules);
    return schedules;
  }

  private choose(wave: Scope): Schedules {
    const { graph } = this;
    if (![...graph.mnemonics].some((mnemonic) => mayWait(mnemonic, wave))) return { general: LOCKSTEP };
    const kernel = (this.analyses ??= new KernelAnalyses(graph.kernel, new FlatKernel(graph)));
    const width = declaredExtent(graph.kernel, "reqntid")?.[0];
    const general = schedule(kernel, wave, width !== undefined && width % WARP_SIZE === 0);
    if (general === LOCKSTEP || width !== undefined) return { general };
    const aligned = schedule(kernel, wave, true);
    return aligned.extent < general.extent ? { general, aligned } : { general };
  }
}

function mayWait(mnemonic: Mnemonic, wave: Scope): boolean {
  const { reads, isFence } = mnemonic.properties;
  return pairsAcross(mnemonic, "warp") || pairsAcross(mnemonic, wave) || reads === "coherently" || isFence;
}

/** Threads in a region are out of step, which makes more values differ, and that may make more hazards. */
function schedule(kernel: KernelAnalyses, wave: Scope, hasAlignedRows: boolean): Schedule {
  const hazards = new Hazards();
  const shape = declaredExtent(kernel.kernel, "reqntid");
  for (let regions: Span[] = []; ;) {
    const before = [extentOf(regions, kernel), hazards.apart.warp.size, hazards.apart.block.size].join();
    const isOutOfStep = outOfStep(kernel, hazards, regions);
    const uniformities = new Map<Scope, Uniformity>();
    for (const scope of new Set<Scope>(["warp", wave])) {
      const uniformity = new Uniformity(kernel, { scope, hasAlignedRows, shape }, isOutOfStep);
      uniformities.set(scope, uniformity);
      new CollectiveHazards(kernel, scope, uniformity, hazards).find();
      if (scope === wave) findSpinHazards(kernel, scope, uniformity, hazards);
    }
    regions = findRegions(hazards.spans, kernel.nodes);
    if (before !== [extentOf(regions, kernel), hazards.apart.warp.size, hazards.apart.block.size].join()) continue;

    const stops = new Map(regions.map((region) => [region, new Stops(kernel, hazards, region, wave)]));
    const [recursion, scope] = findWaitingRecursion(kernel, uniformities, [...stops.values()]) ?? [];
    if (recursion) throw refusal(recursion, "is recursive", scope);
    if (regions.length === 0) return LOCKSTEP;
    const { statements, slots } = new Rewriting(kernel, hazards, stops);
    return {
      statements,
      slots,
      original: kernel.flow.blocks[0],
      causes: [...hazards.causes],
      extent: extentOf(regions, kernel),
      stops: [...stops.values()].reduce((sum, { sites }) => sum + sites.size, 0),
    };
  }
}

/** A collective at which all its members stop gives them one result, even in a region. */
function outOfStep(
  kernel: KernelAnalyses,
  hazards: Hazards,
  regions: readonly Span[],
): (definition: Definition) => boolean {
  const apart = new Set<Statement>(
    kernel.sites.filter((site) => hazards.isApart(site)).map(({ instruction }) => instruction),
  );
  return ({ statement, block }) => {
    const convergence = statement.kind === "instruction" ? statement.mnemonic.properties.convergence : "none";
    return convergence === "none" || convergence === "implicit"
      ? regions.some((region) => region.contains(block))
      : apart.has(statement);
  };
}

function extentOf(regions: readonly Span[], { nodes }: KernelAnalyses): number {
  const inside = regions.flatMap(({ start, end }) => nodes.slice(start, end + 1));
  return inside.reduce((sum, node) => sum + (node instanceof Loop ? 0 : 1 + node.statements.length), 0);
}
