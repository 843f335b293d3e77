import atomic from "../../ptx-frontend/instructions/atomic.js";
import { type Atomic, atomicOperation, compareAndSwap, keepsSubnormals } from "../idioms/atomics.js";
import { orderingOf } from "../idioms/ordering.js";
import { POINTERS } from "../llvm/ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

function atomicAt(site: Site): Atomic {
  if (site.type.bits > 64) site.refuse("AMD GPUs have no 128-bit atomics");
  const { scope = "gpu", sem = "relaxed" } = site.modifiers;
  const pointer = site.pointer(0);
  // A relaxed access to shared memory concerns only this block, whatever its scope.
  const isLocal = pointer.type === POINTERS.shared && sem === "relaxed";
  return { pointer, scope: isLocal ? "cta" : scope, ordering: orderingOf(sem) };
}

export default lowering(
  atomic,
  {
    // A vector is atomic only element by element.
    update: (site) => {
      const { ir, frame, modifiers, type } = site;
      const first = atomicAt(site);
      return site.values(1).map((value, index) => {
        const pointer = ir.offset(first.pointer, (index * type.bits) / 8);
        return atomicOperation(frame, { ...first, pointer }, modifiers.operation ?? "", type, value);
      });
    },
    compareAndSwap: (site) => compareAndSwap(site.ir, atomicAt(site), site.b, site.c),
  },
  { subnormals: ({ modifiers }) => (keepsSubnormals(modifiers) ? "kept" : undefined) },
);
