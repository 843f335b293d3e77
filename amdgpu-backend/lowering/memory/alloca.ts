// PTX's alloca takes from a fixed arena in the function's frame. LLVM 22's own dynamic stack gives addresses 32 times
// too large on RDNA 1 and 2, and reserves 32 times too much on later chips.
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { array, constant, i32, i64, i8, type Value } from "../../llvm/ir/values.js";
import { CUDA_ERROR_ILLEGAL_ADDRESS } from "../abi/environment.js";
import type { FunctionContext } from "../function-context.js";
import { perFunction } from "../per-function.js";
import { addressOf } from "./addresses.js";

/** CUDA's whole stack is 1 KiB unless a program asks for more. */
const ARENA_BYTES = 4096;
const RECURSIVE_ARENA_BYTES = 256;

interface Arena {
  readonly start: Value;
  readonly size: number;
  readonly used: StackSlot;
}

export const arenaOf = perFunction(({ ir, plan, source }): Arena => {
  const size = !source.isKernel && plan.graph.reachesRecursion(source) ? RECURSIVE_ARENA_BYTES : ARENA_BYTES;
  return { start: ir.alloca(array(i8, size), 16), size, used: ir.stackSlot(i32, constant(i32, 0)) };
});

/** Returns a local address. If the arena is full, the launch fails as from any overflow of the stack. */
export function allocate(fn: FunctionContext, bytes: Value, align: number): Value {
  const { ir, environment } = fn;
  const { start, size, used } = arenaOf(fn);
  const base = addressOf(fn, start, i64);
  const address = ir.and(ir.add(ir.add(base, ir.resize(used.get(), i64)), align - 1), -align);
  const end = ir.add(ir.sub(address, base), ir.min(ir.resize(bytes, i64), size + 1));
  ir.when(ir.icmp("ugt", end, size), () => environment.fail(ir, CUDA_ERROR_ILLEGAL_ADDRESS));
  used.set(ir.resize(end, i32));
  return ir.resize(address, bytes.type);
}
