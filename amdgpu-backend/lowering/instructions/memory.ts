import memory from "../../../ptx-frontend/instructions/memory.js";
import type { Access } from "../../llvm/ir/builder.js";
import { constant, i32, i64, int, POINTERS, type Type, type Value, vector } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { loadInRun } from "../memory/load-runs.js";
import { fence, ordered, type Ordering, orderingOf, withOrdering } from "../memory/ordering.js";
import { IN_EITHER_MODE, lowering } from "../rules.js";
import { irType } from "../value-types.js";

/** Programs spin on these cache operators, so each is coherent at a scope. The others only advise the caches. */
const COHERENT_CACHING: Partial<Record<string, string>> = { cg: "gpu", cv: "sys", wt: "sys" };

interface Transfer {
  readonly type: Type;
  readonly access: Access;
  readonly ordering?: Ordering;
  /** The scope of a fence that must stand in for the access's own ordering. */
  readonly fenced?: string;
}

function planTransfer({ modifiers, type: element }: InstructionContext, pointer: Value): Transfer {
  const length = Number(modifiers.vector?.slice(1) ?? 1);
  const bits = length * element.bits;
  const words = bits > 64 ? vector(i32, bits / 32) : int(bits);
  const plain = element.bits > 64 ? words : length > 1 ? vector(irType(element), length) : irType(element);
  // No other thread sees these spaces change.
  if (pointer.type === POINTERS.local || pointer.type === POINTERS.const) return { type: plain, access: {} };
  if (modifiers.volatile) return { type: words, access: { volatile: true } };
  // This lets a uniform address use the scalar cache. !invariant.load would also let the load sink below a store to the
  // same place, which in-place kernels with __restrict__ arguments do not expect.
  if (modifiers.nc) return { type: plain, access: { metadata: "!amdgpu.noclobber !{}" } };
  const scope = modifiers.scope ?? COHERENT_CACHING[modifiers.cache ?? ""];
  if (!scope) return { type: plain, access: {} };
  const ordering = orderingOf(modifiers.sem ?? "relaxed");
  if (bits <= 64) return { type: words, access: { atomic: ordered(scope, ordering) }, ordering };
  // LLVM has no wider atomics, but a volatile access stays one instruction and bypasses the caches.
  return { type: words, access: { volatile: true }, ...(ordering !== "monotonic" && { fenced: scope }) };
}

/** The registers that a run of shared loads may hold. */
const MOST_LOADED_AHEAD = 16;

function loadWithOthers(context: InstructionContext, type: Type): Value | undefined {
  const { modifiers, properties } = context.instruction.mnemonic;
  if (!context.fn.plan.overflowsLds || !modifiers.space?.startsWith("shared") || properties.reads !== "weakly")
    return undefined;
  return loadInRun(context, { type, longest: MOST_LOADED_AHEAD / Math.ceil(type.bits / 32) });
}

export default lowering(
  memory,
  {
    load: (context) => {
      const { ir } = context;
      const pointer = context.pointer(0);
      const { type, access, ordering = "monotonic", fenced } = planTransfer(context, pointer);
      const loaded = loadWithOthers(context, type) ?? withOrdering(ir, ordering, () => ir.load(type, pointer, access));
      if (fenced) fence(ir, fenced, "acquire");
      return ir.unpack(loaded, irType(context.type));
    },
    store: (context) => {
      const { ir } = context;
      const pointer = context.pointer(0);
      if (pointer.type === POINTERS.const) context.refuse("a store to a kernel's parameter");
      const { type, access, ordering = "monotonic", fenced } = planTransfer(context, pointer);
      const value = context.modifiers.vector ? ir.pack(context.values(1)) : ir.concatenate(context.values(1));
      if (fenced) fence(ir, fenced, "release");
      withOrdering(ir, ordering, () => ir.store(ir.bitcast(value, type), pointer, access));
    },
    // These change no value that a program may rely on, and AMDGPU has no counterpart to them.
    cacheHint: () => undefined,
    createpolicy: () => constant(i64, 0),
  },
  // Floats only pass through.
  IN_EITHER_MODE,
);
