// An mbarrier is 64 bits of shared memory. From the lowest bit: the phase, then 21 bits each of pending arrivals,
// expected arrivals, and pending bytes. The last may go negative, so it is on top, where a borrow harms nothing.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, i32, i64, type Value } from "../../llvm/ir/values.js";
import { type Atomic, atomicRmw } from "../memory/atomics.js";

const FIELDS = { pending: 1, expected: 22, bytes: 43 };
const FIELD_MASK = 2 ** 21 - 1;

/** Signed amounts, by field. */
export type Counts = Partial<Record<keyof typeof FIELDS, Value>>;

export function encodeCounts(ir: Builder, counts: Counts): Value {
  return (Object.entries(counts) as [keyof Counts, Value][]).reduce(
    (word, [name, count]) => ir.add(word, ir.shl(ir.resize(count, i64, true), FIELDS[name])),
    constant(i64, 0),
  );
}

export function countOf(ir: Builder, state: Value, name: keyof Counts): Value {
  return ir.and(ir.resize(ir.lshr(state, FIELDS[name]), i32), FIELD_MASK);
}

export function phaseOf(ir: Builder, state: Value): Value {
  return ir.and(ir.resize(state, i32), 1);
}

/** Changes the counts, and starts the next phase if nothing is left pending. Returns the state before. */
export function changeCounts(ir: Builder, barrier: Atomic, counts: Counts): Value {
  const change = encodeCounts(ir, counts);
  const before = atomicRmw(ir, barrier, "add", change);
  const after = ir.add(before, change);
  ir.when(ir.icmp("eq", ir.or(countOf(ir, after, "pending"), countOf(ir, after, "bytes")), 0), () => {
    const flip = ir.resize(ir.sub(1, ir.shl(phaseOf(ir, after), 1)), i64, true);
    atomicRmw(ir, barrier, "add", ir.add(encodeCounts(ir, { pending: countOf(ir, after, "expected") }), flip));
  });
  return before;
}
