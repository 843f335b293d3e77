import synchronization from "../../ptx-frontend/instructions/synchronization.js";
import { atomicRmw } from "../idioms/atomics.js";
import { awaitRound, COUNTED_BARRIER_BYTES, hasCount, joinRound, testRound } from "../idioms/counted-barrier.js";
import { ballot, isFirstActiveLane, reconverge, waveBallot } from "../idioms/lanes.js";
import { blockBarrier, fence, orderingOf, warpBarrier } from "../idioms/ordering.js";
import { constant, i32, TRUE, type Value, VOID } from "../llvm/ir/values.js";
import type { CallGraph } from "../lowering/call-graph.js";
import { CUDA_ERROR_LAUNCH_FAILED } from "../lowering/environment.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";
import { PRIVATE_FORMS } from "../passes/thread-scheduling/private-forms.js";

const BARRIER_IDS = 16;
/** The family's shared state is the tally of bar.red, then the counted barriers. */
const TALLY_BYTES = 16;

function sharedState(graph: CallGraph): number {
  const spellings = [...graph.mnemonics].filter(({ form }) => synchronization.barrier.includes(form));
  let bytes = spellings.some(({ modifiers }) => modifiers.reduction) ? TALLY_BYTES : 0;
  if (spellings.length === 0) return bytes;
  graph.forEachInstruction((each) => {
    if (spellings.includes(each.mnemonic) && hasCount(each)) bytes = TALLY_BYTES + BARRIER_IDS * COUNTED_BARRIER_BYTES;
  });
  return bytes;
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

function countedWord({ ir, sharedState, a: id }: Site): Value {
  return ir.offset(sharedState, ir.add(ir.mul(ir.and(id, BARRIER_IDS - 1), COUNTED_BARRIER_BYTES), TALLY_BYTES));
}

function arrive(site: Site, votes: Value): Value {
  return joinRound(site.ir, { word: countedWord(site), threads: site.b, votes });
}

function countVotes({ ir }: Site, predicate: Value): Value {
  return ir.intrinsic(i32, "ctpop", ballot(ir, predicate));
}

/** Returns the sum of `votes`, if there are any. */
function meet(site: Site, votes: Value | undefined): Value {
  const { ir, instruction, modifiers } = site;
  const none = constant(i32, 0);
  const inHardware = (): Value => (votes ? tallyBlock(site, votes) : (blockBarrier(ir), none));
  const inSoftware = (): Value => awaitRound(ir, countedWord(site), arrive(site, votes ?? none));
  if (modifiers.action === "arrive") return arrive(site, none);
  if (!hasCount(instruction)) return inHardware();
  return site.b.constant ? inSoftware() : ir.choose(ir.icmp("eq", site.b, 0), i32, inHardware, inSoftware);
}

function barrier(site: Site): Value[] {
  const { ir } = site;
  const { reduction } = site.modifiers;
  // All agree if none is against.
  const total = meet(site, reduction ? countVotes(site, reduction === "and" ? ir.not(site.c) : site.c) : undefined);
  if (!reduction) return [];
  return [reduction === "popc" ? total : ir.icmp(reduction === "and" ? "eq" : "ne", total, 0)];
}

/** PTX allows any time from none to twice that asked for. s_sleep takes a constant, in units of about 32 ns. */
function sleep({ ir, a }: Site): void {
  ir.intrinsic(VOID, "amdgcn.s.sleep", Math.min(Math.floor(Number(a.constant ?? 32) / 32), 127));
}

export default lowering(
  { ...synchronization, ...PRIVATE_FORMS },
  {
    barrier,
    joinRound: (site) => arrive(site, countVotes(site, site.c)),
    testRound: (site) => {
      const { isOver, votes } = testRound(site.ir, countedWord(site), site.b);
      return [isOver, votes];
    },
    reconverge: ({ ir }) => reconverge(ir),
    anyInWave: ({ ir, a }) => ir.icmp("ne", waveBallot(ir, a), 0),
    // Lanes that the mask names are here together or have exited: scheduling sees to that.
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
