// PTX's memory model in LLVM's terms.
import type { Builder } from "../ir/builder.js";
import { VOID } from "../ir/values.js";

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

export function fence(ir: Builder, scope: string, ordering: Ordering): void {
  ir.statement(`fence ${ordered(scope, ordering)}`);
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
  ir.intrinsic(VOID, "amdgcn.wave.barrier");
  fence(ir, "warp", "acquire");
}
