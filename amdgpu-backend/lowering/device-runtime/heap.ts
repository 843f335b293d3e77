// malloc and free over a bitmap, one bit for each 16-byte granule. No thread ever waits for another, since the lanes of
// a wave cannot take turns at a lock. A shared rover hands each request its own place to start, so that threads which
// ask together seldom meet.
import type { Builder } from "../../llvm/ir/builder.js";
import {
  type Argument,
  constant,
  FALSE,
  i1,
  i32,
  i64,
  POINTERS,
  type Value,
  vector,
  VOID,
} from "../../llvm/ir/values.js";
import { CUDA_ERROR_ILLEGAL_ADDRESS, CUDA_ERROR_LAUNCH_FAILED, type Environment } from "../abi/environment.js";
import { toPointer } from "../memory/addresses.js";
import { compareAndSwap } from "../memory/atomics.js";
import { routine } from "../routines.js";
import { coherent, kernelContext, update } from "./fields.js";

const HEAP = { memory: [0, i64], bitmap: [8, POINTERS.global], granules: [16, i32], rover: 20, used: 24 } as const;
const GRANULE = 16;
/** The granule before a block: its first granule and their count, then the complement of each. */
const HEADER = vector(i32, 4);

export const malloc = routine("malloc", i64, [i64], (ir, [bytes], environment) =>
  new Heap(ir, environment).allocate(bytes, constant(i64, GRANULE)),
);

export const alignedMalloc = routine("aligned_malloc", i64, [i64, i64], (ir, [bytes, align], environment) =>
  ir.choose(
    ir.icmp("eq", ir.intrinsic(i64, "ctpop", align), 1),
    i64,
    () => new Heap(ir, environment).allocate(bytes, ir.max(align, GRANULE)),
    () => constant(i64, 0),
  ),
);

export const free = routine("free", VOID, [i64], (ir, [address], environment) =>
  ir.when(ir.icmp("ne", address, 0), () => new Heap(ir, environment).release(address)),
);

class Heap {
  private readonly memory: Value;
  private readonly bitmap: Value;
  private readonly granules: Value;
  private readonly rover: Value;
  private readonly used: Value;

  constructor(
    private readonly ir: Builder,
    private readonly environment: Environment,
  ) {
    const heap = environment.address(ir, "heap");
    this.memory = kernelContext(ir, heap, HEAP.memory);
    this.bitmap = kernelContext(ir, heap, HEAP.bitmap);
    this.granules = kernelContext(ir, heap, HEAP.granules);
    this.rover = ir.offset(heap, HEAP.rover);
    this.used = ir.offset(heap, HEAP.used);
  }

  allocate(bytes: Value, align: Value): Value {
    const { ir } = this;
    const result = ir.stackSlot(i64, constant(i64, 0));
    // The alignment's own bytes hold the header.
    const wanted = ir.lshr(ir.intrinsic(i64, "uadd.sat", bytes, ir.add(align, GRANULE - 1)), 4);
    const left = ir.sub(this.granules, ir.load(i32, this.used, coherent()));
    ir.when(ir.icmp("ule", wanted, ir.resize(left, i64)), () => {
      const count = ir.resize(wanted, i32);
      const [first, isFound] = this.claimAnywhere(count);
      ir.when(isFound, () => {
        update(ir, "add", this.used, count);
        const start = ir.add(this.memory, ir.mul(ir.resize(first, i64), GRANULE));
        const address = ir.and(ir.add(start, align), ir.sub(0, align));
        ir.store(ir.pack([first, count, ir.not(first), ir.not(count)]), this.headerOf(address));
        result.set(address);
      });
    });
    return result.get();
  }

  release(address: Value): void {
    const { ir } = this;
    const require = (condition: Value, status: number): void =>
      ir.when(ir.not(condition), () => this.environment.fail(ir, status));
    const offset = ir.sub(ir.sub(address, GRANULE), this.memory);
    require(ir.icmp("ult", ir.lshr(offset, 4), ir.resize(this.granules, i64)), CUDA_ERROR_ILLEGAL_ADDRESS);
    const header = ir.load(HEADER, this.headerOf(address));
    const [first, count] = [ir.extract(header, 0), ir.extract(header, 1)];
    const check = ir.and(ir.xor(first, ir.extract(header, 2)), ir.xor(count, ir.extract(header, 3)));
    require(ir.icmp("eq", check, -1), CUDA_ERROR_LAUNCH_FAILED);
    ir.store(constant(HEADER, 0), this.headerOf(address));

    const end = ir.add(first, count);
    update(ir, "sub", this.used, count);
    this.clear(first, end);
    // Giving the latest block's place back keeps temporary blocks from scattering the lasting ones.
    const rover = ir.load(i32, this.rover, coherent());
    ir.when(ir.icmp("eq", this.wrap(rover), end), () => {
      compareAndSwap(ir, { pointer: this.rover, scope: "gpu", ordering: "monotonic" }, rover, ir.sub(rover, count));
    });
  }

  /** Tries each free run once, from the rover to the heap's end and then from its start. */
  private claimAnywhere(count: Value): [first: Value, isFound: Value] {
    const { ir } = this;
    const origin = this.wrap(update(ir, "add", this.rover, count));
    const [first, hasWrapped, isFound] = [ir.stackSlot(i32), ir.stackSlot(i1, FALSE), ir.stackSlot(i1, FALSE)];
    first.set(origin);
    ir.repeatUntil(() => {
      const start = first.get();
      const overruns = ir.icmp("ugt", ir.add(start, count), this.granules);
      const givesUp = ir.and(hasWrapped.get(), ir.or(overruns, ir.icmp("uge", start, origin)));
      hasWrapped.set(ir.or(hasWrapped.get(), overruns));
      first.set(constant(i32, 0));
      ir.when(ir.not(ir.or(overruns, givesUp)), () => {
        const obstacleEnd = this.claim(start, ir.add(start, count));
        isFound.set(ir.icmp("eq", obstacleEnd, 0));
        first.set(ir.select(isFound.get(), start, obstacleEnd));
      });
      return ir.or(givesUp, isFound.get());
    });
    return [first.get(), isFound.get()];
  }

  /** Returns zero, or where the search should go on. It looks first, since a claim that fails gets in others' way. */
  private claim(start: Value, end: Value): Value {
    const { ir } = this;
    const obstacleEnd = ir.stackSlot(i32);
    const isBlocked = (bits: Value, mask: Value, base: Value): Value => {
      const taken = ir.and(bits, mask);
      const blocked = ir.icmp("ne", taken, 0);
      const last = ir.and(ir.not(ir.intrinsic(i32, "ctlz", taken, FALSE)), 31);
      const run = ir.intrinsic(i32, "cttz", ir.not(ir.lshr(bits, last)), FALSE);
      obstacleEnd.set(ir.select(blocked, ir.add(base, ir.add(last, run)), 0));
      return blocked;
    };
    this.eachWord(start, end, (word, mask, base) => isBlocked(ir.load(i32, word, coherent()), mask, base));
    ir.when(ir.icmp("eq", obstacleEnd.get(), 0), () =>
      this.eachWord(start, end, (word, mask, base) => {
        const bits = update(ir, "or", word, mask, "acquire");
        const blocked = isBlocked(bits, mask, base);
        ir.when(blocked, () => {
          update(ir, "and", word, ir.or(bits, ir.not(mask)));
          ir.when(ir.icmp("ult", start, base), () => this.clear(start, base));
        });
        return blocked;
      }),
    );
    return obstacleEnd.get();
  }

  private clear(start: Value, end: Value): void {
    this.eachWord(start, end, (word, mask) => {
      update(this.ir, "and", word, this.ir.not(mask), "release");
      return FALSE;
    });
  }

  /**
   * Visits the bitmap's words for a run that is not empty, until `visit` returns true. `base` is the granule of bit 0.
   */
  private eachWord(start: Value, end: Value, visit: (word: Value, mask: Value, base: Value) => Value): void {
    const { ir } = this;
    const cursor = ir.stackSlot(i32);
    cursor.set(start);
    ir.repeatUntil(() => {
      const at = cursor.get();
      const base = ir.and(at, -32);
      const next = ir.min(ir.add(base, 32), end);
      const mask = ir.shl(ir.lshr(-1, ir.sub(32, ir.sub(next, at))), ir.and(at, 31));
      cursor.set(next);
      const stops = visit(ir.offset(this.bitmap, ir.resize(ir.lshr(base, 3), i64)), mask, base);
      return ir.or(stops, ir.icmp("eq", next, end));
    });
  }

  private wrap(position: Argument): Value {
    return this.ir.binary("urem", position, this.granules);
  }

  private headerOf(address: Value): Value {
    return this.ir.offset(toPointer(this.ir, address, POINTERS.global), -GRANULE);
  }
}
