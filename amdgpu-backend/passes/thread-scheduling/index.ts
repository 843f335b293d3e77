// Emulates NVIDIA's independent thread scheduling, in the kernels whose threads may have to wait for others of their
// wave. It inlines callees, finds the hazards, and runs the region around each under a dispatcher. docs/scheduling.md
// explains.
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import { PtxError } from "../../../ptx-frontend/index.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { declaredExtent, fitsHalfWaves, readsRow } from "../../analysis/launch-bounds.js";
import type { Threads } from "../../analysis/special-bits.js";
import { Uniformity } from "../../analysis/uniformity.js";
import { Loop } from "../../mir/cfg.js";
import type { Definition } from "../../mir/def-use.js";
import type { MirFunction } from "../../mir/function.js";
import { annotate, buildFunction } from "../../mir/function.js";
import type { MirProgram } from "../../mir/program.js";
import { functionsOf } from "../../mir/program.js";
import type { MirStatement, Operation } from "../../mir/statements.js";
import { WARP_SIZE, warpsInWave } from "../../targets.js";
import type { Pass } from "../pass.js";
import { CollectiveHazards } from "./collective-hazards.js";
import { pairsAcross, type ThreadScope } from "./collectives.js";
import { Hazards, type NodeRange } from "./hazards.js";
import type { InlinedKernel } from "./inline.js";
import { inlineWaitingCallees, refusal } from "./inline.js";
import { KernelAnalyses } from "./kernel-analyses.js";
import { assumesLockstep } from "./lockstep.js";
import { findWaitingRecursion } from "./recursion.js";
import { findRegions } from "./regions.js";
import { Rewriter } from "./rewrite.js";
import { findSpinHazards } from "./spin-hazards.js";
import { Stops } from "./stops.js";

/** Fewer scheduled statements than this compile too quickly to be worth a build that a store may lack. */
const WORTH_DEFERRING = 300;

export const threadScheduling: Pass<ThreadScope> = {
  name: "thread-scheduling",
  // Where two warps share a wave, they may have to wait for each other too.
  settingFor: (target) => (warpsInWave(target) > 1 ? "block" : "warp"),
  run: scheduleOrAvoid,
};

/** Where no schedule can be made, each warp gets a wave to itself, and then old code runs as its own GPUs would run it. */
function scheduleOrAvoid(program: MirProgram, graph: CallGraph, wave: ThreadScope): MirProgram {
  try {
    return scheduleProgram(program, graph, wave);
  } catch (error) {
    if (!(error instanceof PtxError && error.diagnostic.code.endsWith("-must-wait"))) throw error;
    if (wave === "block" && fitsHalfWaves(graph.kernel))
      return { ...scheduleOrAvoid(program, graph, "warp"), hasHalfWaves: true };
    if (wave === "warp" && assumesLockstep(graph)) return program;
    throw error;
  }
}

function scheduleProgram(program: MirProgram, graph: CallGraph, wave: ThreadScope): MirProgram {
  if (![...graph.mnemonics].some((mnemonic) => mayWait(mnemonic, wave))) return program;
  // A kernel that can run in lockstep keeps its calls: the inlined body is then only analysed.
  const inlined = inlineWaitingCallees(program, graph);
  const kernel = new KernelAnalyses(inlined);
  const width = declaredExtent(graph.kernel, "reqntid")?.[0];
  const general = schedule(kernel, wave, width !== undefined && width % WARP_SIZE === 0 ? "aligned" : "any");
  if (!general) return program;
  const cost = (fn: MirFunction): number => fn.schedule?.extent ?? 0;
  const scheduleFor = (rows: Threads["rows"]): MirFunction =>
    width === undefined ? (schedule(kernel, wave, rows) ?? program.kernel) : general;
  const aligned = scheduleFor("aligned");
  // A kernel that never asks which row it is in is all but always launched with one.
  const mayGain = program.mayAssume && cost(general) - cost(aligned) >= WORTH_DEFERRING && !readsRow(graph);
  const inOneRow = mayGain ? scheduleFor("one") : general;
  const usual = cost(inOneRow) < cost(general) ? inOneRow : general;
  const finish = (fn: MirFunction): MirFunction => withFlushedOnUse(fn, program, inlined);
  return {
    ...program,
    kernel: finish(usual),
    aligned: cost(aligned) < cost(usual) ? finish(aligned) : undefined,
    assumesOneRow: usual !== general,
  };
}

/** Passes on the annotation of `denormal-mode`, to the instructions that were kept and to their inlined copies. */
function withFlushedOnUse(fn: MirFunction, program: MirProgram, { originals }: InlinedKernel): MirFunction {
  const marked = new Set<MirStatement>(functionsOf(program).flatMap(({ flushedOnUse = [] }) => [...flushedOnUse]));
  const instructions = fn.blocks.flatMap(({ statements }) => statements.filter((each) => each.kind === "instruction"));
  return annotate(fn, {
    flushedOnUse: new Set(instructions.filter((each) => marked.has(originals.get(each) ?? each))),
  });
}

function mayWait(mnemonic: Mnemonic, wave: ThreadScope): boolean {
  const { reads, isFence } = mnemonic.properties;
  return pairsAcross(mnemonic, "warp") || pairsAcross(mnemonic, wave) || reads === "coherently" || isFence;
}

/**
 * The rewritten kernel, unless it can run in lockstep. This iterates to a fixed point: threads in a region are out of
 * step, which makes more values differ between them, and that may make more hazards.
 */
function schedule(kernel: KernelAnalyses, wave: ThreadScope, rows: Threads["rows"]): MirFunction | undefined {
  const hazards = new Hazards();
  const shape = declaredExtent(kernel.fn.source, "reqntid");
  for (let regions: NodeRange[] = []; ;) {
    const before = [extentOf(regions, kernel), hazards.apart.warp.size, hazards.apart.block.size].join();
    const isOutOfStep = outOfStep(kernel, hazards, regions);
    const uniformities = new Map<ThreadScope, Uniformity>();
    for (const scope of new Set<ThreadScope>(["warp", wave])) {
      const uniformity = new Uniformity(kernel, { scope, rows, shape }, isOutOfStep);
      uniformities.set(scope, uniformity);
      new CollectiveHazards(kernel, scope, uniformity, hazards).find();
      if (scope === wave) findSpinHazards(kernel, scope, uniformity, hazards);
    }
    regions = findRegions(hazards.ranges, kernel.nodes);
    if (before !== [extentOf(regions, kernel), hazards.apart.warp.size, hazards.apart.block.size].join()) continue;

    const stops = new Map(regions.map((region) => [region, new Stops(kernel, hazards, region, wave)]));
    const [recursion, scope] = findWaitingRecursion(kernel, uniformities, [...stops.values()]) ?? [];
    if (recursion) throw refusal(recursion, "is recursive", scope);
    if (regions.length === 0) return undefined;
    const { statements, sharedStorage } = new Rewriter(kernel, hazards, stops);
    const schedule = {
      causes: [...hazards.causes],
      extent: extentOf(regions, kernel),
      stops: [...stops.values()].reduce((sum, { collectives }) => sum + collectives.size, 0),
      sharedStorage,
    };
    return annotate(buildFunction(kernel.fn.source, statements), { schedule });
  }
}

/** Returns a test of whether lanes may run a definition at different times. In a region they may, but for a collective
 * that all its members stop at. */
function outOfStep(
  kernel: KernelAnalyses,
  hazards: Hazards,
  regions: readonly NodeRange[],
): (definition: Definition) => boolean {
  const apart = new Set<Operation>(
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
