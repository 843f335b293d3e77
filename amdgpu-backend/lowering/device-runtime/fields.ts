// The blocks of memory that the shim lays out for device code. docs/store-format.md describes each.
import type { Access, Builder } from "../../llvm/ir/builder.js";
import { POINTERS, type Type, typed, type Value } from "../../llvm/ir/values.js";
import { toPointer } from "../memory/addresses.js";
import { ordered, type Ordering } from "../memory/ordering.js";

export type Field = readonly [offset: number, type: Type];

/** Reads a field that stays the same while a kernel runs. A uniform block is then read by the scalar unit. */
export function kernelContext(ir: Builder, block: Value, [offset, type]: Field): Value {
  const pointer = ir.cast("addrspacecast", ir.offset(block, offset), POINTERS.const);
  return ir.load(type, pointer, { metadata: "!invariant.load !{}" });
}

export function coherent(ordering: Ordering = "monotonic", scope = "gpu"): Access {
  return { atomic: ordered(scope, ordering) };
}

/** An atomic operation on device memory, which returns the old value. */
export function update(
  ir: Builder,
  operation: string,
  pointer: Value,
  value: Value,
  ordering: Ordering = "monotonic",
): Value {
  const operands = `${typed(pointer)}, ${typed(value)} ${ordered("gpu", ordering)}`;
  return ir.value(value.type, `atomicrmw ${operation} ${operands}, !amdgpu.no.fine.grained.memory !{}`);
}

export function loadGeneric(ir: Builder, address: Value, type: Type): Value {
  return ir.load(type, toPointer(ir, address, POINTERS.generic));
}
