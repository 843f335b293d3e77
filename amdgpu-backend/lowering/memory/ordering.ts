// PTX's memory model in LLVM's terms.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, i16, VOID } from "../../llvm/ir/values.js";
import { reconverge } from "../warp/lanes.js";

export type Ordering = "monotonic" | "acquire" | "release" | "acq_rel" | "seq_cst";

/** A cluster is one block here, but the device's scope is never too little. */
const SCOPES = { warp: "wavefront", cta: "workgroup", cluster: "agent", gpu: "agent", gl: "agent" } as const;

/** `scope` is PTX's word for it, or `warp`. */
export function ordered(scope: string, ordering: Ordering): string {
  return scope === "sys" ? ordering : `syncscope("${SCOPES[scope as keyof typeof SCOPES]}") ${ordering}`;
}

/** From a `.sem` modifier. */
export function orderingOf(semantics: string): Ordering {
  return semantics === "relaxed" ? "monotonic" : semantics === "sc" ? "seq_cst" : (semantics as Ordering);
}

/**
 * The constraint of a statement that clobbers memory. Of its two alternatives LLVM takes `m`. It would seek the usual
 * `~{memory}` among the names of all registers, for a millisecond each time.
 */
export const CLOBBERS_MEMORY = '"~{none}m"';
/** No instruction, but a store as far as LLVM can tell. */
const CLOBBER = `call void asm sideeffect "", ${CLOBBERS_MEMORY}()`;

/**
 * Emits an access or fence, with what LLVM 22 leaves out since it takes memory that a scalar load reads for constant.
 *
 * On RDNA 4 a release does not wait for scalar loads. And an acquire leaves the scalar cache stale, yet LLVM reads a
 * uniform address through it unless it sees a store on the way. The store may be another block's, or in another arm.
 */
export function withOrdering<T>(ir: Builder, ordering: Ordering, emit: () => T): T {
  if (ordering === "monotonic") return emit();
  if (ordering !== "acquire" && ir.target.rdna === 4) ir.intrinsic(VOID, "amdgcn.s.wait.kmcnt", constant(i16, 0));
  const result = emit();
  if (ordering !== "release") ir.statement(CLOBBER);
  return result;
}

/**
 * LLVM 22's MachineSink moves a load into a later branch past anything but a store, and takes neither a fence nor a
 * barrier for one (llvm-project issue 181708). So a clobber follows each, which its attribute hides from earlier
 * passes.
 */
export function fence(ir: Builder, scope: string, ordering: Ordering): void {
  const emit = (): void => ir.statement(`fence ${ordered(scope, ordering)}`);
  // What the lanes of one wave acquire from each other was stored on the way here.
  if (scope === "warp") emit();
  else withOrdering(ir, ordering, emit);
  ir.statement(`${CLOBBER} memory(inaccessiblemem: readwrite)`);
}

/** s_barrier alone neither waits for stores nor invalidates caches. */
export function blockBarrier(ir: Builder): void {
  fence(ir, "cta", "release");
  ir.intrinsic(VOID, "amdgcn.s.barrier");
  fence(ir, "cta", "acquire");
}

/** The lanes of a wave run together, so this only keeps LLVM from moving accesses across it. */
export function warpBarrier(ir: Builder): void {
  fence(ir, "warp", "release");
  reconverge(ir);
  fence(ir, "warp", "acquire");
}
