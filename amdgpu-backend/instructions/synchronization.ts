import type { Instruction } from "../../ptx-frontend/index.js";
import synchronization from "../../ptx-frontend/instructions/synchronization.js";
import { atomicRmw } from "../idioms/atomics.js";
import { COUNTED_BARRIER_BYTES, countedBarrier } from "../idioms/counted-barrier.js";
import { ballot, isFirstActiveLane } from "../idioms/lanes.js";
import { blockBarrier, fence, orderingOf, warpBarrier } from "../idioms/ordering.js";
import { constant, i32, TRUE, VOID, type Value } from "../ir/values.js";
import type { CallGraph } from "../lowering/call-graph.js";
import { CUDA_ERROR_LAUNCH_FAILED } from "../lowering/environment.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";
import { threadsInBlock } from "../lowering/special-registers.js";

const BARRIER_IDS = 16;
/** The family's shared state is the tally of bar.red, then the counted barriers. */
const TALLY_BYTES = 16;

interface BarrierUse {
  readonly reduces: boolean;
  readonly counts: boolean;
  /** Those that are written as constants beside a count. */
  readonly countedIds: ReadonlySet<bigint>;
}

const uses = new WeakMap<CallGraph, BarrierUse>();

function barrierUse(graph: CallGraph): BarrierUse {
  let use = uses.get(graph);
  if (!use) {
    const barriers: Instruction[] = [];
    graph.forEachInstruction((each) => {
      if (synchronization.barrier.includes(each.mnemonic.form)) barriers.push(each);
    });
    const counted = barriers.filter(({ sources }) => sources[1]?.kind !== "sink");
    const countedIds = new Set(counted.flatMap(({ sources: [id] }) => (id?.kind === "integer" ? id.value : [])));
    const reduces = barriers.some(({ mnemonic }) => mnemonic.modifiers.reduction);
    uses.set(graph, (use = { reduces, counts: counted.length > 0, countedIds }));
  }
  return use;
}

function sharedState(graph: CallGraph): number {
  const { reduces, counts } = barrierUse(graph);
  return counts ? TALLY_BYTES + BARRIER_IDS * COUNTED_BARRIER_BYTES : reduces ? TALLY_BYTES : 0;
}

/** Waits for the block, and sums its warps' votes. The tally only grows, so it never needs clearing. */
function tallyBlock({ ir, sharedState: tally }: Site, votes: Value): Value {
  const before = ir.load(i32, tally);
  blockBarrier(ir);
  ir.when(isFirstActiveLane(ir), () =>
    atomicRmw(ir, { pointer: tally, scope: "cta", ordering: "monotonic" }, "add", votes),
  );
  blockBarrier(ir);
  return ir.sub(ir.load(i32, tally), before);
}

/** Returns the sum of `votes`, if there are any. */
function meet(site: Site, votes: Value | undefined): Value | undefined {
  const { ir, frame, modifiers, a: id } = site;
  // A barrier without a count is the hardware's, unless it may pair with one that has a count.
  if (!site.has(1) && !barrierUse(frame.plan.graph).countedIds.has(id.constant ?? -1n)) {
    if (votes) return tallyBlock(site, votes);
    blockBarrier(ir);
    return undefined;
  }
  const offset = ir.add(ir.mul(ir.and(id, BARRIER_IDS - 1), COUNTED_BARRIER_BYTES), TALLY_BYTES);
  return countedBarrier(ir, {
    word: ir.offset(site.sharedState, offset),
    threads: site.has(1) ? site.b : threadsInBlock(frame),
    votes: votes ?? constant(i32, 0),
    waits: modifiers.action !== "arrive",
  });
}

function barrier(site: Site): Value[] {
  const { ir } = site;
  const { reduction } = site.modifiers;
  // All agree if none is against.
  const voters = reduction ? ballot(ir, reduction === "and" ? ir.not(site.c) : site.c) : undefined;
  const total = meet(site, voters && ir.intrinsic(i32, "ctpop", voters));
  if (!reduction || !total) return [];
  return [reduction === "popc" ? total : ir.icmp(reduction === "and" ? "eq" : "ne", total, 0)];
}

/** PTX allows any time from none to twice that asked for. s_sleep takes a constant, in units of about 32 ns. */
function sleep({ ir, a }: Site): void {
  ir.intrinsic(VOID, "amdgcn.s.sleep", Math.min(Math.floor(Number(a.constant ?? 32) / 32), 127));
}

export default lowering(
  synchronization,
  {
    barrier,
    // Lanes that the mask names are either here together or have exited.
    warpBarrier: ({ ir }) => warpBarrier(ir),
    fence: ({ ir, opcode, modifiers: { scope = "gpu", sem = opcode === "membar" ? "sc" : "acq_rel" } }) =>
      fence(ir, scope, orderingOf(sem)),
    // Copies are ordinary accesses here. An alias, though, may sit in a cache under its other address.
    proxyFence: ({ ir, modifiers }) => fence(ir, modifiers.proxied === "alias" ? "gpu" : "warp", "acq_rel"),
    nanosleep: sleep,
    // Dependent grids never overlap here: the earlier one has finished before the later one starts.
    gridDependency: () => undefined,
    // It signals NVIDIA's profiler, and nothing that a program can see.
    profilerEvent: () => undefined,
    // With no debugger attached it ends the launch.
    breakpoint: ({ ir, frame }) => ir.when(TRUE, () => frame.environment.fail(ir, CUDA_ERROR_LAUNCH_FAILED)),
  },
  { sharedState },
);
