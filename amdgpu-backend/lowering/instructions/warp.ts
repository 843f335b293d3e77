// The lanes that reach an instruction run it together, each with its own member mask, so groups are told apart by data.
import warp from "../../../ptx-frontend/instructions/warp.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, FALSE, i32, TRUE, type Value } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import type { InstructionContext } from "../instruction-context.js";
import { IN_EITHER_MODE, lowering } from "../rules.js";
import { activeLanes, ballot, broadcastLane, laneId, laneSatisfies, lowestLane, readLane } from "../warp/lanes.js";
import { permuteLanes, readLaneXor } from "../warp/permutations.js";

const INT_MAX = 0x7fffffff;
const INT_MIN = 0x80000000;
const INFINITY = 0x7f800000;

/** The lane that `lane` reads, and whether that was in range. With constants it emits nothing. */
function shuffleSource(ir: Builder, mode: string | undefined, lane: Value, b: Value, c: Value): [Value, Value] {
  const segment = ir.and(ir.lshr(c, 8), 31);
  const within = ir.xor(segment, 31);
  const first = ir.and(lane, segment);
  const limit = ir.or(first, ir.and(c, within));
  const step = mode === "up" ? ir.sub : mode === "down" ? ir.add : ir.xor;
  const source = mode === "idx" ? ir.or(first, ir.and(b, within)) : step(lane, ir.and(b, 31));
  const inRange = ir.icmp(mode === "up" ? "sge" : "sle", source, limit);
  return [ir.select(inRange, source, lane), inRange];
}

const knownSources = new Map<string, readonly (readonly [Value, Value])[]>();

function shuffle(context: InstructionContext): Value[] {
  const { ir, modifiers, a, b, c } = context;
  const sourceOf = (lane: Value): [Value, Value] => shuffleSource(ir, modifiers.mode, lane, b, c);
  if (b.constant !== undefined && c.constant !== undefined) {
    const key = [modifiers.mode, b.constant & 31n, c.constant & 0x1f1fn].join();
    const sources = knownSources.get(key) ?? Array.from({ length: WARP_SIZE }, (_, at) => sourceOf(constant(i32, at)));
    knownSources.set(key, sources);
    const moved = permuteLanes(ir, a, (lane) => Number(sources[lane]?.[0].constant));
    if (moved) return context.needs(1) ? [moved, laneSatisfies(ir, (lane) => sources[lane]?.[1] === TRUE)] : [moved];
  }
  const [source, inRange] = sourceOf(laneId(ir));
  return [readLane(ir, a, source), inRange];
}

function vote(context: InstructionContext): Value {
  const { ir, modifiers, a } = context;
  const votes = (predicate: Value): Value => ir.and(ballot(ir, predicate), modifiers.sync ? context.b : -1);
  const nobody = (predicate: Value): Value => ir.icmp("eq", votes(predicate), 0);
  if (modifiers.mode === "ballot") return votes(a);
  if (modifiers.mode === "any") return ir.not(nobody(a));
  return modifiers.mode === "all" ? nobody(ir.not(a)) : ir.or(nobody(a), nobody(ir.not(a)));
}

/** Lanes that have exited, or that a short last warp never had, are no members. */
function membersOf(ir: Builder, mask: Value): Value {
  return ir.and(activeLanes(ir), mask);
}

function readLeader(ir: Builder, value: Value, mask: Value): Value {
  const leader = lowestLane(ir, membersOf(ir, mask));
  return mask.constant === undefined ? readLane(ir, value, leader) : broadcastLane(ir, value, leader);
}

/** One round for each distinct value. The lanes leave the loop together. */
function matchAny({ ir, a, b: mask }: InstructionContext): Value {
  const [waiting, peers] = [ir.stackSlot(i32), ir.stackSlot(i32, constant(i32, 0))];
  waiting.set(activeLanes(ir));
  ir.repeatUntil(() => {
    const isEqual = ir.icmp("eq", a, broadcastLane(ir, a, lowestLane(ir, waiting.get())));
    const equals = ballot(ir, isEqual);
    peers.set(ir.select(isEqual, equals, peers.get()));
    waiting.set(ir.and(waiting.get(), ir.not(equals)));
    return ir.icmp("eq", waiting.get(), 0);
  });
  return ir.and(peers.get(), mask);
}

type Combine = (a: Value, b: Value) => Value;

function reduce(ir: Builder, value: Value, mask: Value, combine: Combine): Value {
  const isWholeWarp = mask.constant !== undefined && mask.constant !== 0xffffffffn ? FALSE : takesAllLanes(ir, mask);
  return ir.choose(
    isWholeWarp,
    i32,
    () => [1, 2, 4, 8, 16].reduce((sum, bit) => combine(sum, readLaneXor(ir, sum, bit)), value),
    () => reduceMembers(ir, value, mask, combine),
  );
}

function takesAllLanes(ir: Builder, mask: Value): Value {
  return ir.icmp("eq", ballot(ir, ir.icmp("eq", mask, -1)), -1);
}

/** Pointer jumping: each member points to the next, and every round doubles how much of that list it has summed. */
function reduceMembers(ir: Builder, value: Value, mask: Value, combine: Combine): Value {
  const [sum, next] = [ir.stackSlot(i32), ir.stackSlot(i32)];
  sum.set(value);
  next.set(lowestLane(ir, ir.and(membersOf(ir, mask), ir.shl(-2, laneId(ir)))));
  ir.repeatUntil(() => {
    const [own, lane] = [sum.get(), next.get()];
    const hasNext = ir.icmp("ult", lane, WARP_SIZE);
    sum.set(ir.select(hasNext, combine(own, readLane(ir, own, lane)), own));
    next.set(ir.select(hasNext, readLane(ir, lane, lane), lane));
    return ir.icmp("eq", ballot(ir, ir.icmp("ult", next.get(), WARP_SIZE)), 0);
  });
  return readLeader(ir, sum.get(), mask);
}

/** Floats are ordered as signed integers, with NaN at the end that wins or the end that loses. */
function reduceFloats({ ir, modifiers, a, b: mask }: InstructionContext): Value {
  const flip = (bits: Value): Value => ir.xor(bits, ir.lshr(ir.ashr(bits, 31), 1));
  const operation = modifiers.operation as "min" | "max";
  const nan = (operation === "max") === Boolean(modifiers.NaN) ? INT_MAX : INT_MIN;
  const magnitude = ir.and(ir.bits(a), INT_MAX);
  const key = ir.select(ir.icmp("ugt", magnitude, INFINITY), nan, modifiers.abs ? magnitude : flip(ir.bits(a)));
  const extreme = reduce(ir, key, mask, (x, y) => ir[operation](x, y, true));
  return ir.select(ir.icmp("eq", extreme, nan), INT_MAX, flip(extreme));
}

export default lowering(
  warp,
  {
    shfl: shuffle,
    vote,
    matchAny,
    matchAll: ({ ir, a, b: mask }) => {
      const agree = ir.icmp("eq", ir.and(ballot(ir, ir.icmp("ne", a, readLeader(ir, a, mask))), mask), 0);
      return [ir.select(agree, membersOf(ir, mask), 0), agree];
    },
    activemask: ({ ir }) => activeLanes(ir),
    redux: ({ ir, modifiers, signed, a, b: mask }) => {
      const operation = modifiers.operation as "add" | "min" | "max" | "and" | "or" | "xor";
      return reduce(ir, a, mask, (x, y) => ir[operation](x, y, signed));
    },
    reduxFloat: reduceFloats,
    elect: ({ ir, a: mask }) => {
      const leader = lowestLane(ir, membersOf(ir, mask));
      return [leader, ir.icmp("eq", leader, laneId(ir))];
    },
  },
  // Floats are moved and compared as integers.
  IN_EITHER_MODE,
);
