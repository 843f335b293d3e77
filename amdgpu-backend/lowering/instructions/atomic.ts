import atomic from "../../../ptx-frontend/instructions/atomic.js";
import { FALSE, POINTERS, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import {
  type Atomic,
  atomicOperation,
  compareAndSwap,
  gainsInDeviceMemory,
  keepsSubnormals,
} from "../memory/atomics.js";
import { isInDeviceMemory } from "../memory/device-windows.js";
import { orderingOf } from "../memory/ordering.js";
import { lowering } from "../rules.js";

function atomicAt(context: InstructionContext): Atomic {
  if (context.type.bits > 64) context.refuse("AMD GPUs have no 128-bit atomics");
  const { scope = "gpu", sem = "relaxed" } = context.modifiers;
  const pointer = context.pointer(0);
  // A relaxed access to shared memory concerns only this block, whatever its scope.
  const isLocal = pointer.type === POINTERS.shared && sem === "relaxed";
  return { pointer, scope: isLocal ? "cta" : scope, ordering: orderingOf(sem) };
}

function update(context: InstructionContext, atomic: Atomic, value: Value): Value {
  const { fn, type } = context;
  const { operation = "" } = context.modifiers;
  const { pointer } = atomic;
  const gains = pointer.type !== POINTERS.shared && gainsInDeviceMemory(fn.target, operation, type);
  const inDevice = gains ? isInDeviceMemory(fn, context.operand(0), pointer) : FALSE;
  return atomicOperation(fn, { ...atomic, isInDeviceMemory: inDevice }, operation, type, value);
}

export default lowering(
  atomic,
  {
    // A vector is atomic only element by element.
    update: (context) => {
      const { ir, type } = context;
      const first = atomicAt(context);
      return context.values(1).map((value, index) => {
        const pointer = ir.offset(first.pointer, (index * type.bits) / 8);
        return update(context, { ...first, pointer }, value);
      });
    },
    compareAndSwap: (context) => compareAndSwap(context.ir, atomicAt(context), context.b, context.c),
  },
  { subnormals: ({ modifiers }) => (keepsSubnormals(modifiers) ? "kept" : undefined) },
);
