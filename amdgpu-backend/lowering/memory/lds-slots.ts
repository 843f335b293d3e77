// The slots of global memory that hold the rest of a block's shared memory. docs/store-format.md gives the pool's layout.
import { constant, i32, i64, type Value } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { blockIndex } from "../special-registers.js";
import { toInteger } from "./addresses.js";
import { atomicRmw } from "./atomics.js";
import { isSearchOver } from "./pools.js";

const MOST_SHARED_BYTES = 99 * 1024;
const LEAST_LDS_BYTES = 64 * 1024;
const SLOT_BYTES = 40 * 1024;
/**
 * Of the pool, of a slot, and of our own words at the end of LDS. It is a cache line, which no aligned access crosses.
 */
export const HEADER_BYTES = 128;

/** A thread's share of the staging area, which is a row of a matrix. */
export const STAGED_BYTES = 16;

/** How much padding, and shared memory of our own, a kernel can have besides all that it may ask for. */
export const SPARE_BYTES = LEAST_LDS_BYTES + SLOT_BYTES - 2 * HEADER_BYTES - MOST_SHARED_BYTES;

/** Gives the slot's address. A block that traps keeps its slot, so after a trap this gives up, with zero. */
export function takeSlot(fn: FunctionContext): Value {
  const { ir, environment } = fn;
  const pool = environment.address(ir, "ldsOverflow");
  const count = ir.load(i32, pool);
  const [next, taken] = [ir.stackSlot(i32), ir.stackSlot(i64)];
  next.set(blockIndex(fn));
  ir.repeatUntil(() => {
    const index = ir.binary("urem", next.get(), count);
    next.set(ir.add(index, 1));
    const pointer = ir.offset(pool, ir.add(ir.mul(ir.resize(index, i64), SLOT_BYTES), HEADER_BYTES));
    const wasTaken = atomicRmw(ir, { pointer, scope: "gpu", ordering: "acquire" }, "xchg", constant(i32, 1));
    const isOurs = ir.icmp("eq", wasTaken, 0);
    taken.set(ir.select(isOurs, toInteger(ir, pointer, i64), 0));
    return isSearchOver(fn, isOurs, index);
  });
  return taken.get();
}
