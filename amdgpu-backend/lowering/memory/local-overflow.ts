// A thread may have 512 KiB of local memory in CUDA, but a wave can address only 8 MiB of scratch. A kernel with more
// keeps its local variables in a pool of device memory, which the local addresses above any scratch stand for. Such an
// address is unique on the device, so a callee needs nothing but the pool to follow it.
import { alignUp } from "../../../support/align.js";
import type { CallGraph } from "../../analysis/call-graph.js";
import { Builder } from "../../llvm/ir/builder.js";
import { constant, FALSE, i1, i32, i64, POINTERS, type Value } from "../../llvm/ir/values.js";
import { type Target, TARGETS } from "../../targets.js";
import { CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, readTable } from "../abi/environment.js";
import { Layout } from "../abi/layout.js";
import type { FunctionContext } from "../function-context.js";
import type { KernelPlan, LocalOverflow } from "../kernel-context.js";
import { blocksInGrid, threadIndex, threadsInBlock } from "../special-registers.js";
import { sharedPointer, toInteger, toPointer } from "./addresses.js";
import { type Atomic, atomicRmw, compareAndSwap } from "./atomics.js";
import { blockBarrier, ordered } from "./ordering.js";
import { isSearchOver, releaseIfLast } from "./pools.js";

const MOST_LOCAL_BYTES = 512 * 1024;
/** Before RDNA 4. A thread's share is a little less than an even one. */
const [WAVE_SCRATCH_BYTES, THREAD_SHORTFALL] = [8 << 20, 32];

/** docs/store-format.md gives the pool's layout. A bit of its header tells whether a granule is taken. */
const [HEADER_BYTES, GRANULES, GRANULE_SHIFT] = [128, 64, 24];
/** The local address of the first granule. */
const FIRST_ADDRESS = 1 << GRANULE_SHIFT;

const exceedsScratch = (bytes: number, { rdna, waveSize }: Target): boolean =>
  rdna < 4 && bytes > WAVE_SCRATCH_BYTES / waveSize - THREAD_SHORTFALL;

/** Nothing, if the kernel's own variables fit the scratch of every target, or are more than CUDA allows. */
export function planLocalOverflow({ kernel, bodies }: CallGraph, shared: Layout): LocalOverflow | undefined {
  const named = [...(bodies.get(kernel)?.references ?? [])].filter((symbol) => symbol.kind === "variable");
  const variables = new Layout(named.filter(({ space }) => space === "local"));
  if (variables.size > MOST_LOCAL_BYTES || !TARGETS.some((each) => exceedsScratch(variables.size, each))) return;
  return { variables, sharedOffset: shared.reserve(8, 8) };
}

export function overflowsScratch({ localOverflow }: KernelPlan, target: Target): boolean {
  return localOverflow !== undefined && exceedsScratch(localOverflow.variables.size, target);
}

/** Every access goes through here, so no rule need know of the overflow. */
export class LocalOverflowBuilder extends Builder {
  override readonly suffix = ".pooled";

  override forRoutine(): Builder {
    return new LocalOverflowBuilder(this.target);
  }

  override locate(pointer: Value): Value {
    if (pointer.type !== POINTERS.local && pointer.type !== POINTERS.generic) return pointer;
    const pool = this.invariant("pool", () => toInteger(this, readTable(this, "localOverflow"), i64));
    // Opaque for the reason that `hideFrame` of addresses.ts gives.
    const address = this.opaque(toInteger(this, pointer, i32));
    const pooled = this.add(this.add(pool, this.resize(address, i64)), HEADER_BYTES - FIRST_ADDRESS);
    const inPool = toPointer(this, pooled, POINTERS.generic);
    const inScratch = this.cast("addrspacecast", toPointer(this, address, POINTERS.local), POINTERS.generic);
    const located = this.select(this.icmp("uge", address, FIRST_ADDRESS), inPool, inScratch);
    if (pointer.type === POINTERS.local) return located;
    return this.select(this.intrinsic(i1, "amdgcn.is.private", pointer), located, pointer);
  }
}

/**
 * Begins a kernel. A whole block takes its memory at once: waves that each held some could wait at a barrier for others
 * that had none.
 */
export function claimLocalMemory(fn: FunctionContext, { variables, sharedOffset }: LocalOverflow): void {
  const { ir } = fn;
  const [firstGranule, livingThreads] = [sharedPointer(ir, sharedOffset), sharedPointer(ir, sharedOffset + 4)];
  const bytes = alignUp(variables.size, Math.max(variables.align, 16));
  const count = ir.lshr(ir.add(ir.mul(threadsInBlock(fn), bytes), FIRST_ADDRESS - 1), GRANULE_SHIFT);
  refuseEndlessWait(fn, count);
  ir.when(ir.icmp("eq", threadIndex(fn), 0), () => {
    ir.store(takeGranules(fn, count), firstGranule);
    ir.store(threadsInBlock(fn), livingThreads);
  });
  blockBarrier(ir);
  const first = ir.load(i32, firstGranule);
  ir.when(ir.icmp("eq", first, GRANULES), () => ir.terminate("ret void"));

  const start = ir.add(ir.add(ir.shl(first, GRANULE_SHIFT), ir.mul(threadIndex(fn), bytes)), FIRST_ADDRESS);
  for (const [variable, offset] of variables.offsets)
    fn.variables.set(variable, toPointer(ir, ir.add(start, offset), POINTERS.local));
  const release = (): Value => atomicRmw(ir, takenBits(fn, "release"), "sub", bitsOf(ir, first, count));
  fn.epilogue = () => releaseIfLast(ir, livingThreads, release);
}

const blocksThatFit = (ir: Builder, count: Value): Value => ir.binary("udiv", GRANULES, count);

/** Blocks take turns in any order, so those that may wait for each other must all fit at once. */
function refuseEndlessWait(fn: FunctionContext, count: Value): void {
  const { ir, plan, environment } = fn;
  if (![...plan.graph.mnemonics].some(({ properties }) => properties.reads === "coherently" || properties.isFence))
    return;
  const isTooMany = ir.icmp("ugt", blocksInGrid(fn), ir.resize(blocksThatFit(ir, count), i64));
  ir.when(isTooMany, () => environment.fail(ir, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES));
}

function takenBits({ ir, environment }: FunctionContext, ordering: Atomic["ordering"]): Atomic {
  return { pointer: environment.address(ir, "localOverflow"), scope: "gpu", ordering };
}

/** A block needs half of the granules at most. */
function bitsOf(ir: Builder, first: Value, count: Value): Value {
  return ir.shl(ir.sub(ir.shl(constant(i64, 1), ir.resize(count, i64)), 1), ir.resize(first, i64));
}

/** Gives the first of them. A block that traps keeps its own, so after a trap this gives up, with GRANULES. */
function takeGranules(fn: FunctionContext, count: Value): Value {
  const { ir } = fn;
  const bits = takenBits(fn, "acquire");
  const [tries, taken] = [ir.stackSlot(i32, constant(i32, 0)), ir.stackSlot(i32)];
  ir.repeatUntil(() => {
    const first = ir.mul(ir.binary("urem", tries.get(), blocksThatFit(ir, count)), count);
    tries.set(ir.add(tries.get(), 1));
    const wanted = bitsOf(ir, first, count);
    const seen = ir.load(i64, bits.pointer, { atomic: ordered("gpu", "monotonic") });
    const take = (): Value => ir.icmp("eq", compareAndSwap(ir, bits, seen, ir.or(seen, wanted)), seen);
    const isOurs = ir.choose(ir.icmp("eq", ir.and(seen, wanted), 0), i1, take, () => FALSE);
    taken.set(ir.select(isOurs, first, GRANULES));
    return isSearchOver(fn, isOurs, first);
  });
  return taken.get();
}
