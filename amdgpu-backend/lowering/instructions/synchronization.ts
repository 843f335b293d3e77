import synchronization from "../../../ptx-frontend/instructions/synchronization.js";
import { hasCount } from "../../analysis/barriers.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { constant, i32, TRUE, type Value, VOID } from "../../llvm/ir/values.js";
import { SCHEDULING_FORMS } from "../../mir/instructions.js";
import { CUDA_ERROR_LAUNCH_FAILED } from "../abi/environment.js";
import type { InstructionContext } from "../instruction-context.js";
import { atomicRmw } from "../memory/atomics.js";
import { blockBarrier, fence, orderingOf, warpBarrier } from "../memory/ordering.js";
import { lowering } from "../rules.js";
import { awaitRound, COUNTED_BARRIER_BYTES, joinRound, testRound } from "../warp/counted-barrier.js";
import { anyInWave, ballot, isFirstActiveLane, reconverge } from "../warp/lanes.js";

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
function tallyBlock({ ir, sharedState: tally }: InstructionContext, votes: Value): Value {
  const before = ir.load(i32, tally);
  blockBarrier(ir);
  ir.when(isFirstActiveLane(ir), () =>
    atomicRmw(ir, { pointer: tally, scope: "cta", ordering: "monotonic" }, "add", votes),
  );
  blockBarrier(ir);
  return ir.sub(ir.load(i32, tally), before);
}

function countedWord({ ir, sharedState, a: id }: InstructionContext): Value {
  return ir.offset(sharedState, ir.add(ir.mul(ir.and(id, BARRIER_IDS - 1), COUNTED_BARRIER_BYTES), TALLY_BYTES));
}

function arrive(context: InstructionContext, votes: Value): Value {
  return joinRound(context.ir, { word: countedWord(context), threads: context.b, votes });
}

function countVotes({ ir }: InstructionContext, predicate: Value): Value {
  return ir.intrinsic(i32, "ctpop", ballot(ir, predicate));
}

/** Returns the sum of `votes`, if there are any. */
function synchronize(context: InstructionContext, votes: Value | undefined): Value {
  const { ir, instruction, modifiers } = context;
  const none = constant(i32, 0);
  const inHardware = (): Value => (votes ? tallyBlock(context, votes) : (blockBarrier(ir), none));
  const inSoftware = (): Value => awaitRound(ir, countedWord(context), arrive(context, votes ?? none));
  if (modifiers.action === "arrive") return arrive(context, none);
  if (!hasCount(instruction)) return inHardware();
  return context.b.constant ? inSoftware() : ir.choose(ir.icmp("eq", context.b, 0), i32, inHardware, inSoftware);
}

function barrier(context: InstructionContext): Value[] {
  const { ir } = context;
  const { reduction } = context.modifiers;
  // All agree if none is against.
  const total = synchronize(
    context,
    reduction ? countVotes(context, reduction === "and" ? ir.not(context.c) : context.c) : undefined,
  );
  if (!reduction) return [];
  return [reduction === "popc" ? total : ir.icmp(reduction === "and" ? "eq" : "ne", total, 0)];
}

/** PTX allows any time from none to twice that asked for. s_sleep takes a constant, in units of about 32 ns. */
function sleep({ ir, a }: InstructionContext): void {
  ir.intrinsic(VOID, "amdgcn.s.sleep", Math.min(Math.floor(Number(a.constant ?? 32) / 32), 127));
}

export default lowering(
  { ...synchronization, ...SCHEDULING_FORMS },
  {
    barrier,
    joinRound: (context) => arrive(context, countVotes(context, context.c)),
    testRound: (context) => {
      const { isOver, votes } = testRound(context.ir, countedWord(context), context.b);
      return [isOver, votes];
    },
    reconverge: ({ ir }) => reconverge(ir),
    anyInWave: ({ ir, a }) => anyInWave(ir, a),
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
    breakpoint: ({ ir, fn }) => ir.when(TRUE, () => fn.environment.fail(ir, CUDA_ERROR_LAUNCH_FAILED)),
  },
  { sharedState },
);
