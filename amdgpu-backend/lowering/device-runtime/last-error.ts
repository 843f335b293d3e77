// What cudaGetLastError gives on the device. Each thread has its own, so a kernel that uses the device runtime keeps it
// on its stack, and passes its address to every function as one more argument.
import { constant, i32, makeValue, POINTERS, type Value } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { perFunction } from "../per-function.js";

const placeOf = perFunction(({ ir, source }): Value =>
  source.isKernel ? ir.alloca(i32, 4, constant(i32, 0)) : makeValue(POINTERS.local, "%error"),
);

export function lastErrorArguments(fn: FunctionContext): Value[] {
  return fn.plan.graph.externals.has("__zluda_swap_error") ? [placeOf(fn)] : [];
}

export function swapLastError(fn: FunctionContext, error: Value): Value {
  const before = fn.ir.load(i32, placeOf(fn));
  fn.ir.store(error, placeOf(fn));
  return before;
}
