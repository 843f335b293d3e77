// PTX ISA, "Special Registers".
import { declaredExtent } from "../analysis/launch-bounds.js";
import type { Builder } from "../llvm/ir/builder.js";
import { constant, FALSE, i16, i32, i64, type Value } from "../llvm/ir/values.js";
import { hiddenArgument } from "./abi/environment.js";
import type { FunctionContext } from "./function-context.js";
import { halfWaveBlockSize, halfWaveThreadId } from "./warp/half-waves.js";
import { laneId, readFirstLane } from "./warp/lanes.js";

const AXES = ["x", "y", "z"];
/** The cycle counter has only 20 bits on some chips, so %clock too is derived from the steady counter. */
const CYCLES_PER_NANOSECOND = 2;
const WARPS_PER_MULTIPROCESSOR = 48;

const zero = (): Value => constant(i32, 0);
const one = (): Value => constant(i32, 1);
const nanoseconds = (ir: Builder): Value =>
  ir.mul(ir.intrinsic(i64, "readsteadycounter"), ir.target.nanosecondsPerTick);
const cycles = (ir: Builder): Value => ir.mul(nanoseconds(ir), CYCLES_PER_NANOSECOND);
const lanesFrom = (ir: Builder, bits: number): Value => ir.shl(bits, laneId(ir));

export function threadId({ ir, plan, hasHalfWaves, hasAlignedRows }: FunctionContext, axis: number): Value {
  if (declaredExtent(plan.kernel, "reqntid")?.[axis] === 1) return zero();
  if (hasHalfWaves) return halfWaveThreadId(ir, axis);
  const own = (): Value => ir.intrinsic(i32, `amdgcn.workitem.id.${AXES[axis] ?? ""}`);
  if (axis === 0 || !hasAlignedRows) return own();
  // The mask keeps what LLVM knows of its size.
  return ir.invariant(`row ${axis}`, () => ir.and(readFirstLane(ir, own()), 1023));
}

function blockSize({ ir, plan, hasHalfWaves }: FunctionContext, axis: number): Value {
  const required = declaredExtent(plan.kernel, "reqntid")?.[axis];
  if (required !== undefined) return constant(i32, required);
  if (hasHalfWaves) return halfWaveBlockSize(ir, axis);
  return ir.resize(hiddenArgument(ir, 12 + 2 * axis, i16, [1, plan.threads]), i32);
}

export function threadsInBlock(fn: FunctionContext): Value {
  return fn.ir.mul(fn.ir.mul(blockSize(fn, 0), blockSize(fn, 1)), blockSize(fn, 2));
}

export function threadIndex(fn: FunctionContext): Value {
  const { ir } = fn;
  const row = ir.add(ir.mul(threadId(fn, 2), blockSize(fn, 1)), threadId(fn, 1));
  return ir.add(ir.mul(row, blockSize(fn, 0)), threadId(fn, 0));
}

const blockId = ({ ir }: FunctionContext, axis: number): Value =>
  ir.intrinsic(i32, `amdgcn.workgroup.id.${AXES[axis] ?? ""}`);
const gridSize = ({ ir }: FunctionContext, axis: number): Value => hiddenArgument(ir, 4 * axis, i32);

/** In 64 bits. */
export function blocksInGrid(fn: FunctionContext): Value {
  return [0, 1, 2].map((axis) => fn.ir.resize(gridSize(fn, axis), i64)).reduce((a, b) => fn.ir.mul(a, b));
}

/** It wraps round in a grid of 2^32 blocks or more. */
export function blockIndex(fn: FunctionContext): Value {
  const { ir } = fn;
  const row = ir.add(ir.mul(blockId(fn, 2), gridSize(fn, 1)), blockId(fn, 1));
  return ir.add(ir.mul(row, gridSize(fn, 0)), blockId(fn, 0));
}

const dynamicShared = ({ ir, environment }: FunctionContext): Value => environment.launchInfo(ir, "dynamicSharedBytes");
const gridWorkspace = ({ ir, environment }: FunctionContext): Value => environment.launchInfo(ir, "gridWorkspace");
const totalShared = (fn: FunctionContext): Value => fn.ir.add(dynamicShared(fn), fn.plan.declaredSharedBytes);

function processorId({ ir, target }: FunctionContext): Value {
  return target.processorFields.reduceRight((id, [register, offset, width]) => {
    const field = ir.intrinsic(i32, "amdgcn.s.getreg", register | (offset << 6) | ((width - 1) << 11));
    return ir.or(field, ir.shl(id, width));
  }, zero());
}

function processorIdCount({ target }: FunctionContext): Value {
  return constant(i32, 2 ** target.processorFields.reduce((bits, [, , width]) => bits + width, 0));
}

const READERS: Partial<Record<string, (fn: FunctionContext, axis: number) => Value>> = {
  "%tid": threadId,
  "%ntid": blockSize,
  "%ctaid": blockId,
  "%nctaid": gridSize,
  "%gridid": ({ ir }) => ir.intrinsic(i64, "amdgcn.dispatch.id"),
  "%laneid": ({ ir }) => laneId(ir),
  "%warpid": (fn) => fn.ir.lshr(threadIndex(fn), 5),
  "%nwarpid": () => constant(i32, WARPS_PER_MULTIPROCESSOR),
  "%smid": processorId,
  "%nsmid": processorIdCount,
  "%lanemask_eq": ({ ir }) => lanesFrom(ir, 1),
  "%lanemask_ge": ({ ir }) => lanesFrom(ir, -1),
  "%lanemask_gt": ({ ir }) => lanesFrom(ir, -2),
  "%lanemask_lt": ({ ir }) => ir.not(lanesFrom(ir, -1)),
  "%lanemask_le": ({ ir }) => ir.not(lanesFrom(ir, -2)),
  "%clock": ({ ir }) => ir.resize(cycles(ir), i32),
  "%clock_hi": ({ ir }) => ir.lshr(cycles(ir), 32),
  "%clock64": ({ ir }) => cycles(ir),
  "%globaltimer": ({ ir }) => nanoseconds(ir),
  "%globaltimer_lo": ({ ir }) => ir.resize(nanoseconds(ir), i32),
  "%globaltimer_hi": ({ ir }) => ir.lshr(nanoseconds(ir), 32),
  "%dynamic_smem_size": dynamicShared,
  "%total_smem_size": totalShared,
  "%aggr_smem_size": totalShared,
  "%reserved_smem_offset_begin": ({ plan }) => constant(i32, plan.reservedShared.offset),
  "%reserved_smem_offset_0": ({ plan }) => constant(i32, plan.reservedShared.offset),
  "%reserved_smem_offset_1": ({ plan }) => constant(i32, plan.reservedShared.offset),
  "%reserved_smem_offset_end": ({ plan }) => constant(i32, plan.reservedShared.offset + plan.reservedShared.size),
  "%reserved_smem_offset_cap": ({ plan }) => constant(i32, plan.reservedShared.size),
  // Cooperative groups find the grid barrier through these two.
  "%envreg1": (fn) => fn.ir.lshr(gridWorkspace(fn), 32),
  "%envreg2": (fn) => fn.ir.resize(gridWorkspace(fn), i32),
  // No graph is launched from the device.
  "%current_graph_exec": zero,
  // Outside a cluster launch, each block is a cluster of its own.
  "%is_explicit_cluster": () => FALSE,
  "%clusterid": blockId,
  "%nclusterid": gridSize,
  "%cluster_ctaid": zero,
  "%cluster_nctaid": one,
  "%cluster_ctarank": zero,
  "%cluster_nctarank": one,
};

/** Only NVIDIA's profiler starts the counters, and only its other APIs fill in the environment's other registers. */
const UNSET = /^%(?:pm|envreg)\d/;

export function readSpecialRegister(fn: FunctionContext, name: string, component = "x"): Value {
  const reader = READERS[name] ?? (UNSET.test(name) ? zero : fn.refuse(`the special register ${name}`));
  return component === "w" ? zero() : reader(fn, AXES.indexOf(component));
}
