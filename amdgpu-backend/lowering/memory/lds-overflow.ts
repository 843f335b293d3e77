// A block of sm_86 may have 99 KiB of shared memory, and some programs take it without asking how much the device has.
// For such a launch a kernel has a second build, in which the addresses beyond LDS mean a slot of global memory.
import { LDS_OVERFLOW_SUFFIX } from "../../interface.js";
import { type Access, Builder } from "../../llvm/ir/builder.js";
import {
  type Argument,
  constant,
  i1,
  i32,
  i64,
  int,
  makeValue,
  POINTERS,
  TRUE,
  type Type,
  type Value,
} from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { threadIndex, threadsInBlock } from "../special-registers.js";
import { toInteger, toPointer } from "./addresses.js";
import { HEADER_BYTES, takeSlot } from "./lds-slots.js";
import { blockBarrier, ordered } from "./ordering.js";
import { releaseIfLast } from "./pools.js";

const NEIGHBOURHOOD = 1024;
/** LLVM does not hoist what depends on this out of a loop, only to spill it. It emits no instruction. */
const PINNED = 'asm sideeffect "", "=v,0"';

/** How the shared accesses that are being emitted reach their memory: "lds" is for those known to lie there. */
type Route = "lds" | "branch" | "flat";

interface Based {
  readonly base: Value;
  readonly offset: bigint;
}

/** Every access goes through here, so no rule need know of the overflow. */
export class LdsOverflowBuilder extends Builder {
  override readonly suffix = LDS_OVERFLOW_SUFFIX;
  private readonly boundary = this.target.sharedBytes - HEADER_BYTES;
  private readonly slotAddress = ldsAddress(this.boundary);
  private readonly livingThreads = ldsAddress(this.boundary + 8);
  /** Only a kernel has it. Its callees read `slotAddress`. */
  private claimed: Value | undefined;
  private route: Route = "branch";
  /** For a shared pointer, another that is a known distance before it. */
  private readonly bases = new Map<Value, Based>();

  override forRoutine(): Builder {
    return new LdsOverflowBuilder(this.target);
  }

  override locate(pointer: Value): Value {
    if (this.route === "lds" || !this.mayOverflow(pointer)) return pointer;
    const window = toInteger(this, this.cast("addrspacecast", ldsAddress(0), POINTERS.generic), i64);
    const offset = toInteger(this, pointer, i32);
    const base = this.select(this.icmp("ult", offset, this.boundary), window, this.beyond);
    const located = toPointer(this, this.add(base, this.resize(offset, i64)), POINTERS.generic);
    if (pointer.type === POINTERS.shared) return located;
    return this.select(this.intrinsic(i1, "amdgcn.is.shared", pointer), located, pointer);
  }

  /** What is known here says nothing of code that goes elsewhere. */
  override insertAt<T>(bookmark: number, emit: () => T): T {
    return this.by("branch", () => super.insertAt(bookmark, emit));
  }

  override asPointer(address: Value, type: Type): Value {
    const pointer = super.asPointer(address, type);
    const { sum } = address;
    if (sum && type === POINTERS.shared) this.bases.set(pointer, { ...sum, base: super.asPointer(sum.base, type) });
    return pointer;
  }

  override offset(pointer: Value, bytes: Argument): Value {
    const moved = super.offset(pointer, bytes);
    const distance = typeof bytes === "object" ? bytes.constant : BigInt(bytes);
    const { base, offset } = this.baseOf(pointer);
    if (distance !== undefined) this.bases.set(moved, { base, offset: offset + distance });
    return moved;
  }

  /** Loads that may leave LDS are flat. With a branch each they would wait for one another, and be slow to compile. */
  override loadTogether(pointers: readonly Value[], type: Type, emit: () => Value): Value {
    if (this.route !== "branch" || pointers.length === 1 || !pointers.every((each) => this.isShared(each)))
      return emit();
    return this.choose(
      pointers.reduce((all, each) => this.and(this.fits(each, NEIGHBOURHOOD), all), TRUE),
      type,
      () => this.by("lds", emit),
      () => this.by("flat", emit),
    );
  }

  override load(type: Type, pointer: Value, access: Access = {}): Value {
    const pieces = this.cut(type, pointer, access);
    if (pieces) {
      const load = (each: Value): Value => this.load(pieces.type, each, access);
      return this.loadTogether(pieces.pointers, type, () =>
        this.bitcast(this.concatenate(pieces.pointers.map(load)), type),
      );
    }
    if (this.route === "flat" || !this.isShared(pointer)) return super.load(type, pointer, access);
    const result = this.stackSlot(type);
    this.eitherWay(pointer, (located) => result.set(super.load(type, located, access)));
    return result.get();
  }

  override store(value: Value, pointer: Value, access: Access = {}): void {
    const pieces = this.cut(value.type, pointer, access);
    const parts = pieces ? this.unpack(value, pieces.type) : [value];
    parts.forEach((part, index) =>
      this.eitherWay(pieces?.pointers[index] ?? pointer, (located) => super.store(part, located, access)),
    );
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
    releaseIfLast(this, this.livingThreads, () =>
      this.store(constant(i32, 0), toPointer(this, slot, POINTERS.global), { atomic: ordered("gpu", "release") }),
    );
  }

  /** What an offset beyond LDS is added to. */
  private get beyond(): Value {
    const slot = this.claimed ?? this.invariant("slot", () => super.load(i64, this.slotAddress));
    return this.add(slot, HEADER_BYTES - this.boundary);
  }

  /** Emits a shared access twice, for LDS and for the slot, so that neither is a flat one. */
  private eitherWay(pointer: Value, emit: (located: Value) => void): void {
    if (!this.isShared(pointer)) {
      emit(pointer);
      return;
    }
    // An offset that is added in the access's own block goes into the instruction.
    const { base, offset } = this.baseOf(pointer);
    const inLds = (): void => this.by("lds", () => emit(super.offset(base, offset)));
    const inSlot = (): void => {
      const start = this.call(i32, PINNED, [toInteger(this, base, i32)], "nounwind memory(inaccessiblemem: write)");
      const distance = this.resize(this.add(start, offset), i64);
      emit(super.offset(toPointer(this, this.beyond, POINTERS.global), distance));
    };
    if (this.route === "lds") inLds();
    else this.when(this.fits(pointer, 1), inLds, inSlot);
  }

  private by<T>(route: Route, emit: () => T): T {
    const before = this.route;
    this.route = route;
    const result = emit();
    this.route = before;
    return result;
  }

  /** The offset is rounded up to the end of its `unit`, so that neighbours get the same test, which LLVM makes once. */
  private fits(pointer: Value, unit: number): Value {
    const { base, offset } = this.baseOf(pointer);
    return this.icmp(
      "slt",
      toInteger(this, base, i32),
      this.boundary - (Number(BigInt.asIntN(32, offset)) | (unit - 1)),
    );
  }

  private baseOf(pointer: Value): Based {
    return this.bases.get(pointer) ?? { base: pointer, offset: 0n };
  }

  private isShared(pointer: Value): boolean {
    return pointer.type === POINTERS.shared && this.mayOverflow(pointer);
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
  return makeValue(POINTERS.shared, `inttoptr (i32 ${offset} to ${POINTERS.shared.text})`);
}
