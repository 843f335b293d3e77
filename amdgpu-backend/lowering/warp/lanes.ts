// A warp is 32 lanes: a whole wave on RDNA, and the lower or upper half of one on GFX9. Everything that depends on
// which is here. Lane numbers and masks are a warp's own, unless a name says "wave".
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, FALSE, i1, i32, int, TRUE, type Value, VOID } from "../../llvm/ir/values.js";
import { WARP_SIZE, warpsInWave } from "../../targets.js";

export const LANES = Array.from({ length: WARP_SIZE }, (_, lane) => lane);

const isWholeWave = (ir: Builder): boolean => warpsInWave(ir.target) === 1;

function laneInWave(ir: Builder): Value {
  const count = (half: string, below: string): Value =>
    ir.value(i32, `call range(i32 0, ${ir.target.waveSize}) i32 @llvm.amdgcn.mbcnt.${half}(i32 -1, i32 ${below})`);
  const low = count("lo", "0");
  return isWholeWave(ir) ? low : count("hi", low.text);
}

/** The active lanes of the wave in which `predicate` holds, as an integer of `waveSize` bits. */
export function waveBallot(ir: Builder, predicate: Value): Value {
  return ir.intrinsic(int(ir.target.waveSize), "amdgcn.ballot", predicate);
}

export function anyInWave(ir: Builder, predicate: Value): Value {
  return ir.icmp("ne", waveBallot(ir, predicate), 0);
}

/** No instruction, but LLVM neither copies nor removes a block that holds it. So lanes that meet there still do. */
export function reconverge(ir: Builder): void {
  ir.intrinsic(VOID, "amdgcn.wave.barrier");
}

/** Where in its wave this lane's warp starts. */
function warpStart(ir: Builder): Value {
  return isWholeWave(ir) ? constant(i32, 0) : ir.invariant("warp start", () => ir.and(laneInWave(ir), WARP_SIZE));
}

export function laneId(ir: Builder): Value {
  return isWholeWave(ir) ? laneInWave(ir) : ir.and(laneInWave(ir), WARP_SIZE - 1);
}

/** The active lanes of the warp in which `predicate` holds. */
export function ballot(ir: Builder, predicate: Value): Value {
  const votes = waveBallot(ir, predicate);
  return ir.resize(ir.lshr(votes, ir.resize(warpStart(ir), votes.type)), i32);
}

export function activeLanes(ir: Builder): Value {
  return ballot(ir, TRUE);
}

/** WARP_SIZE if there is none. */
export function lowestLane(ir: Builder, lanes: Value): Value {
  return ir.intrinsic(i32, "cttz", lanes, FALSE);
}

export function isFirstActiveLane(ir: Builder): Value {
  if (!isWholeWave(ir)) return ir.icmp("eq", lowestLane(ir, activeLanes(ir)), laneId(ir));
  return ir.icmp("eq", ir.intrinsic(i32, "amdgcn.mbcnt.lo", activeLanes(ir), 0), 0);
}

/** A predicate that depends on the lane alone. It costs no vector instruction. */
export function laneSatisfies(ir: Builder, test: (lane: number) => boolean): Value {
  const mask = LANES.reduce((bits, lane) => bits | (Number(test(lane)) << lane), 0);
  if (mask === 0 || mask === -1) return mask === 0 ? FALSE : TRUE;
  const inEachWarp = constant(int(ir.target.waveSize), BigInt(mask >>> 0) * (1n + 2n ** BigInt(WARP_SIZE)));
  return ir.intrinsic(i1, "amdgcn.inverse.ballot", inEachWarp);
}

export function readFirstLane(ir: Builder, value: Value): Value {
  if (isWholeWave(ir)) return ir.intrinsic(value.type, "amdgcn.readfirstlane", value);
  return readLane(ir, value, lowestLane(ir, activeLanes(ir)));
}

/** The `value` of one lane, which the whole warp must agree on. */
export function broadcastLane(ir: Builder, value: Value, lane: Value): Value {
  return isWholeWave(ir) ? ir.intrinsic(value.type, "amdgcn.readlane", value, lane) : readLane(ir, value, lane);
}

/**
 * The `value` of the lane that each lane names, plus `offset`. An inactive lane gives zero, and one past the warp
 * anything.
 */
export function readLane(ir: Builder, value: Value, lane: Value, offset = 0): Value {
  return readFrom(ir, value, warpStart(ir), lane, offset);
}

export function readWaveLane(ir: Builder, value: Value, lane: Value, offset = 0): Value {
  return readFrom(ir, value, constant(i32, 0), lane, offset);
}

function readFrom(ir: Builder, value: Value, start: Value, lane: Value, offset: number): Value {
  const locate = (): Value => ir.add(ir.shl(ir.or(lane, start), 2), 4 * offset);
  const address = ir.isInvariant(lane)
    ? ir.invariant(`address ${start.text} ${lane.text} ${offset}`, locate)
    : locate();
  return byWords(ir, value, (word) => ir.intrinsic(i32, "amdgcn.ds.bpermute", address, word));
}

/** Some bits of a lane's number, and where they go. */
export type LaneField = readonly [from: number, length: number, to: number];

/** A number made of the lane's bits. Bit 5 tells the two warps of a wave apart. */
export function laneFields(ir: Builder, ...fields: readonly LaneField[]): Value {
  return ir.invariant(`lane ${fields.join(" ")}`, () => {
    const lane = laneInWave(ir);
    const parts = fields.map(([from, length, to]) => ir.shl(ir.and(ir.lshr(lane, from), 2 ** length - 1), to));
    return parts.reduce((sum, part) => ir.or(part, sum), constant(i32, 0));
  });
}

/** Hardware moves 32 bits between lanes at a time. */
export function byWords(ir: Builder, value: Value, move: (word: Value) => Value): Value {
  return ir.bitcast(ir.concatenate(ir.unpack(value, i32).map(move)), value.type);
}
