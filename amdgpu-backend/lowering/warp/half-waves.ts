// Where two warps cannot share a wave of 64, the shim launches each block twice as high. The lower half of each wave is
// then the next warp of the program's block, and the upper half ends at once.
import type { Builder } from "../../llvm/ir/builder.js";
import { i16, i32, type Value } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import { hiddenArgument } from "../abi/environment.js";

const launchedSize = (ir: Builder, axis: number): Value => ir.resize(hiddenArgument(ir, 12 + 2 * axis, i16), i32);

function launchedIndex(ir: Builder): Value {
  const id = (axis: string): Value => ir.intrinsic(i32, `amdgcn.workitem.id.${axis}`);
  return ir.add(ir.mul(ir.add(ir.mul(id("z"), launchedSize(ir, 1)), id("y")), launchedSize(ir, 0)), id("x"));
}

function indexInBlock(ir: Builder): Value {
  const launched = launchedIndex(ir);
  return ir.or(ir.and(ir.lshr(launched, 1), -WARP_SIZE), ir.and(launched, WARP_SIZE - 1));
}

export function halfWaveBlockSize(ir: Builder, axis: number): Value {
  return ir.lshr(launchedSize(ir, axis), Number(axis === 1));
}

export function halfWaveThreadId(ir: Builder, axis: number): Value {
  let index = indexInBlock(ir);
  for (let lower = 0; lower < axis; lower++) index = ir.binary("udiv", index, halfWaveBlockSize(ir, lower));
  return axis < 2 ? ir.binary("urem", index, halfWaveBlockSize(ir, axis)) : index;
}

/** A block's last warp may be partial, and its wave then has spare lanes in the lower half too. */
export function endSpareLanes(ir: Builder): void {
  const threads = [0, 1, 2].map((axis) => halfWaveBlockSize(ir, axis)).reduce((a, b) => ir.mul(a, b));
  const isUpper = ir.icmp("ne", ir.and(launchedIndex(ir), WARP_SIZE), 0);
  ir.when(ir.or(isUpper, ir.icmp("uge", indexInBlock(ir), threads)), () => ir.terminate("ret void"));
}
