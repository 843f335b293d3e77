// The hardware has one barrier, for the whole block. A barrier with a thread count is a word of shared memory on which
// one lane of each warp counts. Its four 16-bit fields, from the lowest: threads that have arrived, their
// votes, the votes of the last round, and the number of rounds.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, i16, i32, i64, type Value, VOID } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import { atomicUpdate } from "../memory/atomics.js";
import { fence, ordered } from "../memory/ordering.js";
import { isFirstActiveLane, readFirstLane } from "./lanes.js";

export const COUNTED_BARRIER_BYTES = 8;

export interface Arrival {
  readonly word: Value;
  readonly threads: Value;
  /** Of this warp. */
  readonly votes: Value;
}

export interface Outcome {
  readonly isOver: Value;
  /** Of all who took part, once it is over. */
  readonly votes: Value;
}

function field(ir: Builder, word: Value, index: number): Value {
  return ir.resize(ir.resize(ir.lshr(word, 16 * index), i16), i32);
}

/** Counts the warp in, and returns the number of the round that it joined. */
export function joinRound(ir: Builder, { word, threads, votes }: Arrival): Value {
  const round = ir.stackSlot(i32, constant(i32, 0));
  fence(ir, "cta", "release");
  ir.when(isFirstActiveLane(ir), () => {
    const before = atomicUpdate(ir, { pointer: word, scope: "cta", ordering: "monotonic" }, i64, (old) => {
      // A partial warp counts as a whole one.
      const joined = ir.add(old, ir.resize(ir.or(ir.shl(votes, 16), WARP_SIZE), i64));
      const nextRound = ir.or(ir.shl(ir.add(field(ir, old, 3), 1), 16), field(ir, joined, 1));
      return ir.select(ir.icmp("uge", field(ir, joined, 0), threads), ir.shl(ir.resize(nextRound, i64), 32), joined);
    });
    round.set(field(ir, before, 3));
  });
  return readFirstLane(ir, round.get());
}

export function testRound(ir: Builder, word: Value, round: Value): Outcome {
  ir.intrinsic(VOID, "amdgcn.s.sleep", 1);
  const now = ir.load(i64, word, { atomic: ordered("cta", "monotonic") });
  fence(ir, "cta", "acquire");
  return { isOver: ir.icmp("ne", field(ir, now, 3), round), votes: field(ir, now, 2) };
}

/** Returns the votes of all who took part. */
export function awaitRound(ir: Builder, word: Value, round: Value): Value {
  const total = ir.stackSlot(i32);
  ir.repeatUntil(() => {
    const { isOver, votes } = testRound(ir, word, round);
    total.set(votes);
    return isOver;
  });
  return total.get();
}
