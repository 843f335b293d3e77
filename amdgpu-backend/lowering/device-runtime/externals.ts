// Our definitions of the functions that NVIDIA's driver supplies.
import type { External } from "../../analysis/externals.js";
import { i32, i64, poison, type Value } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { toInteger } from "../memory/addresses.js";
import type { Routine } from "../routines.js";
import { assertFail } from "./assert.js";
import { setConditional } from "./conditions.js";
import { alignedMalloc, free, malloc } from "./heap.js";
import { swapLastError } from "./last-error.js";
import { vprintf } from "./printf.js";

type Definition = (fn: FunctionContext, args: readonly Value[]) => Value;

const calling =
  (routine: Routine): Definition =>
  ({ ir, environment }, args) => {
    const fitted = routine.params.map((type, index) => ir.resize(args[index] ?? poison(type), type));
    return routine.call(ir, environment, fitted);
  };

export const EXTERNALS: Record<External, Definition> = {
  vprintf: calling(vprintf),
  __assertfail: calling(assertFail),
  __assert_fail: calling(assertFail),
  malloc: calling(malloc),
  __cuda_syscall_aligned_malloc: calling(alignedMalloc),
  free: calling(free),
  cudaGraphSetConditional: calling(setConditional),
  __zluda_launches: ({ ir, environment }) => toInteger(ir, environment.address(ir, "launches"), i64),
  __zluda_swap_error: (fn, [error = poison(i32)]) => swapLastError(fn, fn.ir.resize(error, i32)),
};
