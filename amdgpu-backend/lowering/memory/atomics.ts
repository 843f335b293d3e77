// No atomic here tells LLVM that its memory is coarse-grained. So LLVM uses a compare-and-swap loop wherever the native
// instruction could silently do nothing on host-mapped or managed memory.
import type { Modifiers } from "../../../ptx-frontend/forms.js";
import type { PtxType } from "../../../ptx-frontend/types.js";
import type { Builder } from "../../llvm/ir/builder.js";
import {
  f32,
  i1,
  int,
  makeType,
  POINTERS,
  shapedLike,
  struct,
  type Type,
  typed,
  type Value,
} from "../../llvm/ir/values.js";
import { flush } from "../float/subnormals.js";
import type { FunctionContext } from "../function-context.js";
import { ordered, type Ordering, withOrdering } from "./ordering.js";

export interface Atomic {
  readonly pointer: Value;
  readonly scope: string;
  readonly ordering: Ordering;
}

const BFLOAT = makeType("bfloat", "float", 16);
const INTEGER_OPERATIONS: Partial<Record<string, string>> = { exch: "xchg", inc: "uinc_wrap", dec: "udec_wrap" };

/** PTX has no atomics on local memory, so a generic one needs no test for it. */
function trailer(pointer: Value, type: Type): string {
  return `, align ${type.bits / 8}${pointer.type === POINTERS.generic ? ", !noalias.addrspace !{i32 5, i32 6}" : ""}`;
}

export function atomicRmw(ir: Builder, atomic: Atomic, operation: string, value: Value): Value {
  const pointer = ir.locate(atomic.pointer);
  const order = ordered(atomic.scope, atomic.ordering) + trailer(pointer, value.type);
  const text = `atomicrmw ${operation} ${typed(pointer)}, ${typed(value)} ${order}`;
  return withOrdering(ir, atomic.ordering, () => ir.value(value.type, text));
}

/** Returns what was there. */
export function compareAndSwap(ir: Builder, atomic: Atomic, expected: Value, desired: Value): Value {
  const { scope, ordering } = atomic;
  const pointer = ir.locate(atomic.pointer);
  const { type } = expected;
  const onFailure = ordering === "acquire" || ordering === "acq_rel" ? "acquire" : "monotonic";
  const order = `${ordered(scope, ordering)} ${onFailure}${trailer(pointer, type)}`;
  const text = `cmpxchg ${typed(pointer)}, ${typed(expected)}, ${typed(desired)} ${order}`;
  return withOrdering(ir, ordering, () => ir.field(ir.value(struct([type, i1]), text), 0, type));
}

/** Replaces the value in memory by a function of it, and returns what was there. */
export function atomicUpdate(ir: Builder, atomic: Atomic, type: Type, update: (old: Value) => Value): Value {
  const seen = ir.stackSlot(int(type.bits));
  seen.set(ir.load(int(type.bits), atomic.pointer, { atomic: ordered(atomic.scope, "monotonic") }));
  ir.repeatUntil(() => {
    const expected = seen.get();
    const found = compareAndSwap(ir, atomic, expected, ir.bits(update(ir.bitcast(expected, type))));
    seen.set(found);
    return ir.icmp("eq", found, expected);
  });
  return ir.bitcast(seen.get(), type);
}

/** One of PTX's operations on one element. Returns what was there. */
export function atomicOperation(
  fn: FunctionContext,
  atomic: Atomic,
  operation: string,
  type: PtxType,
  value: Value,
): Value {
  const { ir } = fn;
  if (type.kind !== "float") {
    const prefix = type.kind === "unsigned" && (operation === "min" || operation === "max") ? "u" : "";
    return atomicRmw(ir, atomic, INTEGER_OPERATIONS[operation] ?? prefix + operation, value);
  }
  if (value.type === f32) return addFloat(fn, atomic, value);
  const operand = type.element === "bf16" ? ir.bitcast(value, shapedLike(value.type, BFLOAT)) : value;
  if (operation === "add") return atomicRmw(ir, atomic, "fadd", operand);
  return atomicUpdate(ir, atomic, operand.type, (old) => ir.intrinsic(old.type, `${operation}imumnum`, old, operand));
}

/** NVIDIA flushes subnormals in global memory, and keeps them in shared memory. */
function addFloat({ ir, flushesSubnormals, target }: FunctionContext, atomic: Atomic, value: Value): Value {
  const add = (pointer: Value): Value => {
    const plainly = (): Value => atomicRmw(ir, { ...atomic, pointer }, "fadd", value);
    const flushing = (): Value => {
      const addend = flush(ir, value);
      return atomicUpdate(ir, { ...atomic, pointer }, f32, (old) =>
        flush(ir, ir.binary("fadd", flush(ir, old), addend)),
      );
    };
    if (pointer.type === POINTERS.shared) return plainly();
    if (target.hasFloatAtomics) return ir.choose(outweighsSubnormals(ir, value), f32, plainly, flushing);
    return flushesSubnormals ? plainly() : flushing();
  };
  const { pointer } = atomic;
  if (pointer.type !== POINTERS.generic) return add(pointer);
  const addIn = (space: Type) => (): Value => add(ir.cast("addrspacecast", pointer, space));
  return ir.choose(ir.intrinsic(i1, "amdgcn.is.shared", pointer), f32, addIn(POINTERS.shared), addIn(POINTERS.global));
}

/** From 2^-100 up, a subnormal is lost in rounding beside the addend, and no sum with it is subnormal. */
function outweighsSubnormals(ir: Builder, addend: Value): Value {
  return ir.icmp("uge", ir.and(ir.bits(addend), 0x7fffffff), (127 - 100) << 23);
}

/** bf16 arithmetic is done in f32, so its subnormals are f32's. */
export function keepsSubnormals({ type = "", space, to = space }: Modifiers): boolean {
  return type.startsWith("bf16") || (type === "f32" && to !== "global");
}
