// Records that a kernel sends to the host. The ring lies in host memory, so the host reads it without a copy; the
// counters lie in device memory, since atomics may not cross PCIe.
import type { Builder } from "../../llvm/ir/builder.js";
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { type Argument, constant, FALSE, i1, i32, i64, i8, POINTERS, TRUE, type Value } from "../../llvm/ir/values.js";
import { coherent, kernelContext, loadGeneric, update } from "./fields.js";

const CHANNEL = { ring: [0, POINTERS.global], capacity: [8, i32], mask: [12, i32], admitted: 16, placed: 20 } as const;
const RING = { consumed: 0, hasLost: 4, words: 64 } as const;

/** Puts 64-bit words into a record, or only counts them. */
export class Recorder {
  constructor(
    private readonly ir: Builder,
    private readonly length: StackSlot,
    private readonly put: (index: Value, word: Value) => void,
  ) {}

  word(value: Value): void {
    const index = this.length.get();
    this.put(index, this.ir.resize(value, i64));
    this.length.set(this.ir.add(index, 1));
  }

  /** At most `limit` characters and a NUL, padded to a word. A null pointer gives the empty string. */
  string(address: Value, limit: Argument = -1): void {
    const { ir } = this;
    const most = ir.select(ir.icmp("eq", address, 0), 0, limit);
    const [count, packed] = [ir.stackSlot(i32), ir.stackSlot(i64)];
    count.set(constant(i32, 0));
    packed.set(constant(i64, 0));
    ir.repeatUntil(() => {
      const index = count.get();
      const read = (): Value => loadGeneric(ir, ir.add(address, ir.resize(index, i64)), i8);
      const character = ir.choose(ir.icmp("ult", index, most), i8, read, () => constant(i8, 0));
      const place = ir.and(index, 7);
      packed.set(ir.or(packed.get(), ir.shl(ir.resize(character, i64), ir.resize(ir.shl(place, 3), i64))));
      const isLast = ir.icmp("eq", character, 0);
      ir.when(ir.or(isLast, ir.icmp("eq", place, 7)), () => {
        this.word(packed.get());
        packed.set(constant(i64, 0));
      });
      count.set(ir.add(index, 1));
      return isLast;
    });
  }
}

/** The code that `fill` emits runs twice: to measure the record, and to write it. A record with no room is dropped. */
export function sendRecord(ir: Builder, channel: Value, fill: (recorder: Recorder) => void): void {
  const ring = kernelContext(ir, channel, CHANNEL.ring);
  const mask = kernelContext(ir, channel, CHANNEL.mask);
  const [start, room] = [ir.stackSlot(i32, constant(i32, 0)), ir.stackSlot(i32, constant(i32, 0))];
  const [length, isDone] = [ir.stackSlot(i32), ir.stackSlot(i1)];
  const wordAt = (index: Argument): Value => {
    const position = ir.resize(ir.and(ir.add(start.get(), index), mask), i64);
    return ir.offset(ring, ir.add(ir.shl(position, 3), RING.words));
  };
  const put = (index: Value, word: Value): void =>
    ir.when(ir.icmp("ult", index, room.get()), () => ir.store(word, wordAt(index)));

  ir.repeatUntil(() => {
    length.set(constant(i32, 1));
    fill(new Recorder(ir, length, put));
    isDone.set(TRUE);
    const commit = (): void => ir.store(ir.resize(room.get(), i64), wordAt(0), coherent("release", "sys"));
    const reserve = (): void =>
      whenAdmitted(ir, channel, ring, length.get(), () => {
        start.set(update(ir, "add", ir.offset(channel, CHANNEL.placed), length.get(), "acq_rel"));
        room.set(length.get());
        isDone.set(FALSE);
      });
    ir.when(ir.icmp("eq", room.get(), 0), reserve, commit);
    return isDone.get();
  });
}

/**
 * Admission has a counter of its own, so that a refused record leaves no gap in the ring and no thread ever retries.
 */
function whenAdmitted(ir: Builder, channel: Value, ring: Value, words: Value, then: () => void): void {
  const counter = ir.offset(channel, CHANNEL.admitted);
  const end = ir.add(update(ir, "add", counter, words), words);
  const consumed = ir.load(i32, ir.offset(ring, RING.consumed), coherent("acquire", "sys"));
  ir.when(ir.icmp("sle", ir.sub(end, consumed), kernelContext(ir, channel, CHANNEL.capacity)), then, () => {
    update(ir, "sub", counter, words);
    ir.store(constant(i32, 1), ir.offset(ring, RING.hasLost), coherent("monotonic", "sys"));
  });
}
