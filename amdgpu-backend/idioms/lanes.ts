// A warp is a wave of 32 lanes. Everything that depends on that is here.
import type { Builder } from "../ir/builder.js";
import { i32, TRUE, type Value } from "../ir/values.js";

export const WARP_SIZE = 32;

export function laneId(ir: Builder): Value {
  return ir.value(i32, `call range(i32 0, ${WARP_SIZE}) i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)`);
}

/** The active lanes of the warp in which `predicate` holds. */
export function ballot(ir: Builder, predicate: Value): Value {
  return ir.intrinsic(i32, "amdgcn.ballot", predicate);
}

export function activeLanes(ir: Builder): Value {
  return ballot(ir, TRUE);
}

export function isFirstActiveLane(ir: Builder): Value {
  return ir.icmp("eq", ir.intrinsic(i32, "amdgcn.mbcnt.lo", activeLanes(ir), 0), 0);
}

export function readFirstLane(ir: Builder, value: Value): Value {
  return ir.intrinsic(value.type, "amdgcn.readfirstlane", value);
}

/** The 32-bit `value` of the lane that each lane names. An inactive lane gives zero. */
export function readLane(ir: Builder, value: Value, lane: Value): Value {
  return ir.bitcast(ir.intrinsic(i32, "amdgcn.ds.bpermute", ir.shl(lane, 2), ir.bits(value)), value.type);
}
