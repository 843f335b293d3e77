// A block of sm_86 may have 99 KiB of shared memory, and some programs take it without asking how much the device has.
// For such a launch a kernel has a second build, in which the addresses beyond LDS mean a slot of global memory.
import { at } from "../../../support/collections.js";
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
  type Type,
  type Value,
} from "../../llvm/ir/values.js";
import type { Target } from "../../targets.js";
import type { FunctionContext } from "../function-context.js";
import { threadIndex, threadsInBlock } from "../special-registers.js";
import { anyInWave } from "../warp/lanes.js";
import { toInteger, toPointer } from "./addresses.js";
import { HEADER_BYTES, takeSlot } from "./lds-slots.js";
import { blockBarrier, ordered } from "./ordering.js";
import { releaseIfLast } from "./pools.js";
import type { BasedAddress } from "./shared-bases.js";

/** How the shared accesses that are being emitted reach their memory: "lds" is for those known to lie there. */
type Route = "lds" | "branch" | "flat";

/** Every access goes through here, so no rule need know of the overflow. */
export class LdsOverflowBuilder extends Builder {
  override readonly suffix: string;
  /** Where the program's part of LDS ends. The staging area follows, and then our own words. */
  private readonly boundary: number;
  private readonly slotAddress = ldsAddress(this.target.sharedBytes - HEADER_BYTES);
  private readonly livingThreads = ldsAddress(this.target.sharedBytes - HEADER_BYTES + 8);
  /** Pointers past the boundary that mean LDS all the same. */
  private readonly own = new Set([this.slotAddress, this.livingThreads]);
  /** Only a kernel has it. Its callees read `slotAddress`. */
  private claimed: Value | undefined;
  private route: Route = "branch";
  /** For a shared pointer, another that is a known distance before it. */
  private readonly bases = new Map<Value, BasedAddress>();

  constructor(
    target: Target,
    private readonly stagingBytes: number,
  ) {
    super(target);
    this.boundary = target.sharedBytes - HEADER_BYTES - stagingBytes;
    this.suffix = `${LDS_OVERFLOW_SUFFIX}.${this.boundary}`;
  }

  override forRoutine(): Builder {
    return new LdsOverflowBuilder(this.target, this.stagingBytes);
  }

  override locate(pointer: Value): Value {
    if (this.route === "lds" || !this.mayOverflow(pointer)) return pointer;
    const window = toInteger(this, this.cast("addrspacecast", ldsAddress(0), POINTERS.generic), i64);
    const offset = this.offsetOf(pointer);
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
  override loadTogether(
    type: Type,
    pointers: readonly Value[],
    join: (loaded: Value[]) => Value[],
    access?: Access,
  ): Value[] {
    const loadAll = (): Value[] => pointers.map((pointer) => this.load(type, pointer, access));
    const inLds = (): Value[] => join(this.by("lds", loadAll));
    const flat = (): Value[] => {
      const loaded = this.by("flat", loadAll);
      // To spare registers, LLVM would use each result before it starts the next load.
      this.endRegion();
      // Flat loads finish in any order, so two into the halves of one register would wait for each other.
      return join(type.bits < 32 ? loaded.map((each) => this.opaque(each)) : loaded);
    };
    if (this.route !== "branch") return this.route === "lds" ? inLds() : flat();
    if (pointers.length === 1 || !pointers.every((each) => this.isShared(each))) return join(loadAll());
    // A wave takes one way or the other, and never both in turn.
    const anyLeaves = anyInWave(this, this.not(this.fits(pointers)));
    return this.among(this.resize(anyLeaves, i32), [inLds, flat]);
  }

  override load(type: Type, pointer: Value, access: Access = {}): Value {
    const pieces = this.cut(type, pointer, access);
    const join = (loaded: Value[]): Value[] => [this.bitcast(this.concatenate(loaded), type)];
    if (pieces) return at(this.loadTogether(pieces.type, pieces.pointers, join, access), 0);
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

  /** A place in the staging area. */
  staging(offset: Value): Value {
    const pointer = super.asPointer(this.add(offset, this.boundary), POINTERS.shared);
    this.own.add(pointer);
    return pointer;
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
    // In SGPRs, or each access to the slot would first copy it there.
    this.claimed = this.intrinsic(i64, "amdgcn.readfirstlane", slot);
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
      // LLVM would hoist the address out of a loop, only to spill it.
      const distance = this.resize(this.add(this.pinned(toInteger(this, base, i32)), offset), i64);
      emit(super.offset(toPointer(this, this.beyond, POINTERS.global), distance));
    };
    if (this.route === "lds") inLds();
    else this.when(this.fits([pointer]), inLds, inSlot);
  }

  private by<T>(route: Route, emit: () => T): T {
    const before = this.route;
    this.route = route;
    const result = emit();
    this.route = before;
    return result;
  }

  /** It tests the greatest base with the greatest offset. Accesses that differ only in offset share the first. */
  private fits(pointers: readonly Value[]): Value {
    const based = pointers.map((pointer) => this.baseOf(pointer));
    const base = based.map((each) => toInteger(this, each.base, i32)).reduce((a, b) => this.max(a, b, true));
    const offset = Math.max(...based.map((each) => Number(BigInt.asIntN(32, each.offset))));
    return this.icmp("slt", base, this.boundary - offset);
  }

  /** It leaves the pointer unused. LLVM would keep a sum that two branches need, and not fold it into an LDS access. */
  private offsetOf(pointer: Value): Value {
    const { base, offset } = this.baseOf(pointer);
    return this.add(toInteger(this, base, i32), offset);
  }

  private baseOf(pointer: Value): BasedAddress {
    return this.bases.get(pointer) ?? { base: pointer, offset: 0n };
  }

  private isShared(pointer: Value): boolean {
    return pointer.type === POINTERS.shared && this.mayOverflow(pointer);
  }

  private mayOverflow(pointer: Value): boolean {
    if (this.own.has(this.baseOf(pointer).base)) return false;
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
