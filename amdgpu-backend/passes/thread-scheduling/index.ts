// Lets the threads of a wave wait for each other, in the kernels where they may have to. docs/scheduling.md explains.
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type { Register, Statement } from "../../../ptx-frontend/index.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { declaredExtent } from "../../analysis/launch-bounds.js";
import type { Definition } from "../../analysis/ssa.js";
import { Uniformity } from "../../analysis/uniformity.js";
import { WARP_SIZE } from "../../lowering/warp/lanes.js";
import type { Block } from "../../mir/function.js";
import { Loop } from "../../mir/loops.js";
import { CollectiveHazards } from "./collective-hazards.js";
import { pairsAcross, type ThreadScope } from "./collectives.js";
import { Hazards, type NodeRange } from "./hazards.js";
import { FlatKernel, refusal } from "./inline.js";
import { KernelAnalyses } from "./kernel-analyses.js";
import { findWaitingRecursion } from "./recursion.js";
import { findRegions } from "./regions.js";
import { Rewriter } from "./rewrite.js";
import { findSpinHazards } from "./spin-hazards.js";
import { Stops } from "./stops.js";

export interface Schedule {
  /** The kernel's new body, if it needs one. */
  readonly statements?: readonly Statement[];
  /** For some of its registers, the one whose storage they share. */
  readonly sharedStorage?: ReadonlyMap<Register, Register>;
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
  private readonly known = new Map<ThreadScope, Schedules>();

  constructor(private readonly graph: CallGraph) {}

  /** Where two warps share a wave, they must be told apart too. */
  schedulesFor(warpsInWave: number): Schedules {
    const wave = warpsInWave > 1 ? "block" : "warp";
    const schedules = this.known.get(wave) ?? this.choose(wave);
    this.known.set(wave, schedules);
    return schedules;
  }

  private choose(wave: ThreadScope): Schedules {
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

function mayWait(mnemonic: Mnemonic, wave: ThreadScope): boolean {
  const { reads, isFence } = mnemonic.properties;
  return pairsAcross(mnemonic, "warp") || pairsAcross(mnemonic, wave) || reads === "coherently" || isFence;
}

/** Threads in a region are out of step, which makes more values differ, and that may make more hazards. */
function schedule(kernel: KernelAnalyses, wave: ThreadScope, hasAlignedRows: boolean): Schedule {
  const hazards = new Hazards();
  const shape = declaredExtent(kernel.kernel, "reqntid");
  for (let regions: NodeRange[] = []; ;) {
    const before = [extentOf(regions, kernel), hazards.apart.warp.size, hazards.apart.block.size].join();
    const isOutOfStep = outOfStep(kernel, hazards, regions);
    const uniformities = new Map<ThreadScope, Uniformity>();
    for (const scope of new Set<ThreadScope>(["warp", wave])) {
      const uniformity = new Uniformity(kernel, { scope, hasAlignedRows, shape }, isOutOfStep);
      uniformities.set(scope, uniformity);
      new CollectiveHazards(kernel, scope, uniformity, hazards).find();
      if (scope === wave) findSpinHazards(kernel, scope, uniformity, hazards);
    }
    regions = findRegions(hazards.ranges, kernel.nodes);
    if (before !== [extentOf(regions, kernel), hazards.apart.warp.size, hazards.apart.block.size].join()) continue;

    const stops = new Map(regions.map((region) => [region, new Stops(kernel, hazards, region, wave)]));
    const [recursion, scope] = findWaitingRecursion(kernel, uniformities, [...stops.values()]) ?? [];
    if (recursion) throw refusal(recursion, "is recursive", scope);
    if (regions.length === 0) return LOCKSTEP;
    const { statements, sharedStorage } = new Rewriter(kernel, hazards, stops);
    return {
      statements,
      sharedStorage,
      original: kernel.flow.blocks[0],
      causes: [...hazards.causes],
      extent: extentOf(regions, kernel),
      stops: [...stops.values()].reduce((sum, { collectives }) => sum + collectives.size, 0),
    };
  }
}

/** A collective at which all its members stop gives them one result, even in a region. */
function outOfStep(
  kernel: KernelAnalyses,
  hazards: Hazards,
  regions: readonly NodeRange[],
): (definition: Definition) => boolean {
  const apart = new Set<Statement>(
    kernel.collectives.filter((collective) => hazards.isApart(collective)).map(({ instruction }) => instruction),
  );
  return ({ statement, block }) => {
    const convergence = statement.kind === "instruction" ? statement.mnemonic.properties.convergence : "none";
    return convergence === "none" || convergence === "implicit"
      ? regions.some((region) => region.contains(block))
      : apart.has(statement);
  };
}

function extentOf(regions: readonly NodeRange[], { nodes }: KernelAnalyses): number {
  const inside = regions.flatMap(({ start, end }) => nodes.slice(start, end + 1));
  return inside.reduce((sum, node) => sum + (node instanceof Loop ? 0 : 1 + node.statements.length), 0);
}
