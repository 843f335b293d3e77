// A block of sm_86 may have 99 KiB of shared memory, and some programs take it without asking how much the device has.
// For such a launch a kernel has a second build, in which the addresses beyond LDS mean a slot of global memory.
// docs/store-format.md gives the layout of the pool of slots.
import { LDS_OVERFLOW_SUFFIX } from "../../interface.js";
import { type Access, Builder } from "../../llvm/ir/builder.js";
import { constant, i1, i32, i64, int, POINTERS, type Type, type Value } from "../../llvm/ir/values.js";
import type { Target } from "../../targets.js";
import { hasTrapped } from "../abi/environment.js";
import type { FunctionContext } from "../function-context.js";
import { blockIndex, threadIndex, threadsInBlock } from "../special-registers.js";
import { toInteger, toPointer } from "./addresses.js";
import { type Atomic, atomicRmw } from "./atomics.js";
import { blockBarrier, ordered } from "./ordering.js";

const MOST_SHARED_BYTES = 99 * 1024;
const SLOT_BYTES = 40 * 1024;
/**
 * Of the pool, of a slot, and of our own words at the end of LDS. It is a cache line, which no aligned access crosses.
 */
const HEADER_BYTES = 128;

/** How much padding, and shared memory of our own, a kernel can have besides all that it may ask for. */
export function spareSharedBytes({ sharedBytes }: Target): number {
  return sharedBytes + SLOT_BYTES - 2 * HEADER_BYTES - MOST_SHARED_BYTES;
}

/** Every access goes through here, so no rule need know of the overflow. */
export class LdsOverflowBuilder extends Builder {
  override readonly suffix = LDS_OVERFLOW_SUFFIX;
  private readonly boundary = this.target.sharedBytes - HEADER_BYTES;
  private readonly slotAddress = ldsAddress(this.boundary);
  private readonly livingThreads = ldsAddress(this.boundary + 8);
  /** Only a kernel has it. Its callees read `slotAddress`. */
  private claimed: Value | undefined;

  override forRoutine(): Builder {
    return new LdsOverflowBuilder(this.target);
  }

  override locate(pointer: Value): Value {
    if (!this.mayOverflow(pointer)) return pointer;
    const slot = this.claimed ?? this.invariant("slot", () => this.load(i64, this.slotAddress));
    const window = toInteger(this, this.cast("addrspacecast", ldsAddress(0), POINTERS.generic), i64);
    const offset = toInteger(this, pointer, i32);
    const base = this.select(
      this.icmp("ult", offset, this.boundary),
      window,
      this.add(slot, HEADER_BYTES - this.boundary),
    );
    const located = toPointer(this, this.add(base, this.resize(offset, i64)), POINTERS.generic);
    if (pointer.type === POINTERS.shared) return located;
    return this.select(this.intrinsic(i1, "amdgcn.is.shared", pointer), located, pointer);
  }

  override load(type: Type, pointer: Value, access: Access = {}): Value {
    const pieces = this.cut(type, pointer, access);
    if (!pieces) return super.load(type, pointer, access);
    return this.bitcast(this.concatenate(pieces.pointers.map((each) => super.load(pieces.type, each, access))), type);
  }

  override store(value: Value, pointer: Value, access: Access = {}): void {
    const pieces = this.cut(value.type, pointer, access);
    const parts = pieces ? this.unpack(value, pieces.type) : [value];
    parts.forEach((part, index) => super.store(part, pieces?.pointers[index] ?? pointer, access));
  }

  /** Begins a kernel. */
  claimSlot(fn: FunctionContext): void {
    this.when(this.icmp("eq", threadIndex(fn), 0), () => {
      this.store(takeSlot(fn), this.slotAddress);
      this.store(threadsInBlock(fn), this.livingThreads);
    });
    blockBarrier(this);
    const slot = this.load(i64, this.slotAddress);
    this.when(this.icmp("eq", slot, 0), () => this.terminate("ret void"));
    this.claimed = slot;
    fn.epilogue = () => this.release(slot);
  }

  /** The last thread to end frees the slot. */
  private release(slot: Value): void {
    const living: Atomic = { pointer: this.livingThreads, scope: "cta", ordering: "acq_rel" };
    this.when(this.icmp("eq", atomicRmw(this, living, "sub", constant(i32, 1)), 1), () =>
      this.store(constant(i32, 0), toPointer(this, slot, POINTERS.global), { atomic: ordered("gpu", "release") }),
    );
  }

  private mayOverflow(pointer: Value): boolean {
    if (pointer === this.slotAddress || pointer === this.livingThreads) return false;
    return pointer.type === POINTERS.shared || pointer.type === POINTERS.generic;
  }

  /** An access that is aligned to less than its size might cross the boundary, so it goes in pieces. */
  private cut({ bits }: Type, pointer: Value, { align }: Access): { type: Type; pointers: Value[] } | undefined {
    if (!this.mayOverflow(pointer) || !align || 8 * align >= bits) return undefined;
    const pointers = Array.from({ length: bits / 8 / align }, (_, index) => this.offset(pointer, index * align));
    return { type: int(8 * align), pointers };
  }
}

function ldsAddress(offset: number): Value {
  return { type: POINTERS.shared, text: `inttoptr (i32 ${offset} to ${POINTERS.shared.text})` };
}

/** Gives the slot's address. A block that traps keeps its slot, so after a trap this gives up, with zero. */
function takeSlot(fn: FunctionContext): Value {
  const { ir, environment } = fn;
  const pool = environment.address(ir, "ldsOverflow");
  const count = ir.load(i32, pool);
  const [next, taken] = [ir.stackSlot(i32), ir.stackSlot(i64)];
  next.set(blockIndex(fn));
  ir.repeatUntil(() => {
    const index = ir.binary("urem", next.get(), count);
    next.set(ir.add(index, 1));
    const pointer = ir.offset(pool, ir.add(ir.mul(ir.resize(index, i64), SLOT_BYTES), HEADER_BYTES));
    const wasTaken = atomicRmw(ir, { pointer, scope: "gpu", ordering: "acquire" }, "xchg", constant(i32, 1));
    const isOurs = ir.icmp("eq", wasTaken, 0);
    taken.set(ir.select(isOurs, toInteger(ir, pointer, i64), 0));
    const isDue = ir.and(ir.not(isOurs), ir.icmp("eq", index, 0));
    return ir.choose(
      isDue,
      i1,
      () => hasTrapped(ir, environment),
      () => isOurs,
    );
  });
  return taken.get();
}
