// What the overflows of shared and of local memory have in common: a block takes part of a pool, and gives it back.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, i1, i32, type Value } from "../../llvm/ir/values.js";
import { hasTrapped } from "../abi/environment.js";
import type { FunctionContext } from "../function-context.js";
import { atomicRmw } from "./atomics.js";

/**
 * Whether to stop after trying the part at `position`. A block that traps keeps its part, so each round of the pool
 * asks once whether any has.
 */
export function isSearchOver({ ir, environment }: FunctionContext, isOurs: Value, position: Value): Value {
  const isDue = ir.and(ir.not(isOurs), ir.icmp("eq", position, 0));
  return ir.choose(
    isDue,
    i1,
    () => hasTrapped(ir, environment),
    () => isOurs,
  );
}

/** Counts this thread out of the block's living ones. The last to end runs `release`. */
export function releaseIfLast(ir: Builder, livingThreads: Value, release: () => void): void {
  const before = atomicRmw(ir, { pointer: livingThreads, scope: "cta", ordering: "acq_rel" }, "sub", constant(i32, 1));
  ir.when(ir.icmp("eq", before, 1), release);
}
