import atomic from "../../../ptx-frontend/instructions/atomic.js";
import { POINTERS } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { type Atomic, atomicOperation, compareAndSwap, keepsSubnormals } from "../memory/atomics.js";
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

export default lowering(
  atomic,
  {
    // A vector is atomic only element by element.
    update: (context) => {
      const { ir, fn, modifiers, type } = context;
      const first = atomicAt(context);
      return context.values(1).map((value, index) => {
        const pointer = ir.offset(first.pointer, (index * type.bits) / 8);
        return atomicOperation(fn, { ...first, pointer }, modifiers.operation ?? "", type, value);
      });
    },
    compareAndSwap: (context) => compareAndSwap(context.ir, atomicAt(context), context.b, context.c),
  },
  { subnormals: ({ modifiers }) => (keepsSubnormals(modifiers) ? "kept" : undefined) },
);
