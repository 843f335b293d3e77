// The hardware has one barrier, for the whole block. A barrier with a thread count is a word of shared memory on which
// one lane of each warp counts and waits. Its four 16-bit fields, from the lowest: threads that have arrived, their
// votes, the votes of the last round, and the number of rounds.
import type { Builder } from "../ir/builder.js";
import { constant, i16, i32, i64, VOID, type Value } from "../ir/values.js";
import { atomicUpdate } from "./atomics.js";
import { isFirstActiveLane, readFirstLane, WARP_SIZE } from "./lanes.js";
import { fence, ordered } from "./ordering.js";

export const COUNTED_BARRIER_BYTES = 8;

export interface Arrival {
  readonly word: Value;
  readonly threads: Value;
  /** Of this warp. */
  readonly votes: Value;
  readonly waits: boolean;
}

function field(ir: Builder, word: Value, index: number): Value {
  return ir.resize(ir.resize(ir.lshr(word, 16 * index), i16), i32);
}

/** Returns the votes of all who took part, if it waits. */
export function countedBarrier(ir: Builder, { word, threads, votes, waits }: Arrival): Value {
  const total = ir.cell(i32, constant(i32, 0));
  fence(ir, "cta", "release");
  ir.when(isFirstActiveLane(ir), () => {
    const before = atomicUpdate(ir, { pointer: word, scope: "cta", ordering: "monotonic" }, i64, (old) => {
      // A partial warp counts as a whole one.
      const joined = ir.add(old, ir.resize(ir.or(ir.shl(votes, 16), WARP_SIZE), i64));
      const nextRound = ir.or(ir.shl(ir.add(field(ir, old, 3), 1), 16), field(ir, joined, 1));
      return ir.select(ir.icmp("uge", field(ir, joined, 0), threads), ir.shl(ir.resize(nextRound, i64), 32), joined);
    });
    if (!waits) return;
    ir.repeatUntil(() => {
      ir.intrinsic(VOID, "amdgcn.s.sleep", 1);
      const now = ir.load(i64, word, { atomic: ordered("cta", "monotonic") });
      total.set(field(ir, now, 2));
      return ir.icmp("ne", field(ir, now, 3), field(ir, before, 3));
    });
  });
  const result = readFirstLane(ir, total.get());
  if (waits) fence(ir, "cta", "acquire");
  return result;
}
