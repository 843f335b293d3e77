// On most chips, most atomics may silently do nothing on host-mapped, managed or a peer's memory. LLVM makes a
// compare-and-swap loop of those, unless it is told that the address is in device memory.
import type { Modifiers } from "../../../ptx-frontend/forms.js";
import type { PtxType } from "../../../ptx-frontend/types.js";
import type { Builder } from "../../llvm/ir/builder.js";
import {
  f32,
  FALSE,
  i1,
  int,
  makeType,
  POINTERS,
  shapedLike,
  struct,
  TRUE,
  type Type,
  typed,
  type Value,
} from "../../llvm/ir/values.js";
import type { Target } from "../../targets.js";
import { flush } from "../float/subnormals.js";
import type { FunctionContext } from "../function-context.js";
import { ordered, type Ordering, withOrdering } from "./ordering.js";

export interface Atomic {
  readonly pointer: Value;
  readonly scope: string;
  readonly ordering: Ordering;
  /** Where this is true, the address is in the GPU's own memory. */
  readonly isInDeviceMemory?: Value;
}

/** `addFloat` makes sure that subnormals do not matter. */
const IN_DEVICE_MEMORY = ["no.fine.grained.memory", "no.remote.memory", "ignore.denormal.mode"]
  .map((promise) => `, !amdgpu.${promise} !{}`)
  .join("");

const BFLOAT = makeType("bfloat", "float", 16);
const INTEGER_OPERATIONS: Partial<Record<string, string>> = { exch: "xchg", inc: "uinc_wrap", dec: "udec_wrap" };

/** PTX has no atomics on local memory, so a generic one needs no test for it. */
function trailer(pointer: Value, type: Type): string {
  return `, align ${type.bits / 8}${pointer.type === POINTERS.generic ? ", !noalias.addrspace !{i32 5, i32 6}" : ""}`;
}

export function atomicRmw(ir: Builder, atomic: Atomic, operation: string, value: Value): Value {
  const emit = (prefix: string, pointer: Value, promises = ""): Value => {
    const order = ordered(atomic.scope, atomic.ordering) + trailer(pointer, value.type);
    const text = `${prefix} ${operation} ${typed(pointer)}, ${typed(value)} ${order}${promises}`;
    return withOrdering(ir, atomic.ordering, () => ir.value(value.type, text));
  };
  // Were they alike, LLVM would merge the two arms and drop the promises.
  return ir.choose(
    atomic.isInDeviceMemory ?? FALSE,
    value.type,
    () => emit("atomicrmw volatile", ir.cast("addrspacecast", atomic.pointer, POINTERS.global), IN_DEVICE_MEMORY),
    () => emit("atomicrmw", ir.locate(atomic.pointer)),
  );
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

/** Replaces the value in memory by a function of it, and returns what was there. A relaxed one may only load. */
export function atomicUpdate(ir: Builder, atomic: Atomic, type: Type, update: (old: Value) => Value): Value {
  const seen = ir.stackSlot(int(type.bits));
  seen.set(ir.load(int(type.bits), atomic.pointer, { atomic: ordered(atomic.scope, "monotonic") }));
  ir.repeatUntil(() => {
    const expected = seen.get();
    const desired = ir.bits(update(ir.bitcast(expected, type)));
    const mustWrite = atomic.ordering === "monotonic" ? ir.icmp("ne", desired, expected) : TRUE;
    const swap = (): Value => compareAndSwap(ir, atomic, expected, desired);
    const found = ir.choose(mustWrite, expected.type, swap, () => expected);
    seen.set(found);
    return ir.icmp("eq", found, expected);
  });
  return ir.bitcast(seen.get(), type);
}

/** Whether an operation is one instruction in device memory, and a loop elsewhere. PCIe has `add` and `exch`. */
export function gainsInDeviceMemory(target: Target, operation: string, type: PtxType): boolean {
  if (target.hasRemoteAtomics) return false;
  if (type.kind !== "float") return operation !== "add" && operation !== "exch";
  return operation === "add" && target.deviceFloatAtomics.includes(type.name);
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
  const { isInDeviceMemory = FALSE } = atomic;
  const add = (pointer: Value): Value => {
    const plainly = (inDevice = FALSE): Value =>
      atomicRmw(ir, { ...atomic, pointer, isInDeviceMemory: inDevice }, "fadd", value);
    const flushing = (): Value => {
      const addend = flush(ir, value);
      return atomicUpdate(ir, { ...atomic, pointer }, f32, (old) =>
        flush(ir, ir.binary("fadd", flush(ir, old), addend)),
      );
    };
    if (pointer.type === POINTERS.shared) return plainly();
    if (target.hasRemoteAtomics) return ir.choose(outweighsSubnormals(ir, value), f32, plainly, flushing);
    if (isInDeviceMemory !== FALSE) {
      return ir.choose(ir.and(outweighsSubnormals(ir, value), isInDeviceMemory), f32, () => plainly(TRUE), flushing);
    }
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
