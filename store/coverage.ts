// What a target's parts, taken together, say about each kernel. Parts may overlap and may be cut in any way.
import type { CompiledKernel } from "../amdgpu-backend/llvm/interface.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { isTransient } from "../support/diagnostic.js";
import type { PartIndex } from "./part.js";
import type { Condition, StoredPart } from "./store.js";

/** What became of one kernel: its code, or why it has none. */
export interface Verdict {
  readonly result: CompiledKernel | Diagnostic;
  /** Its part holds a crash or a time-out, so a later run may replace that part. */
  readonly provisional: boolean;
}

/** By the kernel's name. */
export type Coverage = Map<string, Verdict>;

export function coverageOf(parts: readonly StoredPart[]): Coverage {
  const coverage: Coverage = new Map();
  for (const { condition, index } of parts) {
    if (condition !== "current" || !index) continue;
    for (const [name, verdict] of verdictsOf(index)) {
      const rival = coverage.get(name);
      if (!rival || rank(verdict) > rank(rival)) coverage.set(name, verdict);
    }
  }
  return coverage;
}

export function verdictsOf({ kernels, failures }: Pick<PartIndex, "kernels" | "failures">): Coverage {
  const provisional = failures.some(({ diagnostic }) => isTransient(diagnostic));
  return new Map<string, Verdict>([
    ...kernels.map((kernel) => [kernel.name, { result: kernel, provisional }] as const),
    ...failures.map(({ kernel, diagnostic }) => [kernel, { result: diagnostic, provisional }] as const),
  ]);
}

/** Why a kernel has no verdict. */
export function gapOf(parts: readonly StoredPart[], kernel: string): Exclude<Condition, "current"> {
  const naming = parts.filter(
    ({ condition, index }) => condition !== "current" && (!index || verdictsOf(index).has(kernel)),
  );
  const causes = ["untrusted", "damaged", "stale"] as const;
  return causes.find((cause) => naming.some(({ condition }) => condition === cause)) ?? "missing";
}

/**
 * The parts that tidying leaves.
 * Undefined while some kernel has no verdict, since nothing may be removed until then.
 */
export function partsToKeep(parts: readonly StoredPart[], kernels: readonly string[]): StoredPart[] | undefined {
  const coverage = coverageOf(parts);
  if (!kernels.every((name) => coverage.has(name))) return undefined;
  // An older object for a kernel that crashes this compiler is better than none.
  const isFallback = ({ index }: StoredPart): boolean =>
    !!index?.kernels.some(({ name }) => isSuspect(coverage.get(name)));
  return parts.filter((part) => part.condition === "current" || (part.condition === "stale" && isFallback(part)));
}

/** Whether the kernel itself crashed the compiler or ran out of time. */
export function isSuspect(verdict: Verdict | undefined): boolean {
  return verdict !== undefined && "code" in verdict.result && isTransient(verdict.result);
}

/** Where parts disagree, code beats a failure, and then a final verdict beats a provisional one. */
function rank({ result, provisional }: Verdict): number {
  return ("code" in result ? 0 : 2) + (provisional ? 0 : 1);
}
