// What became of each kernel, as the report lists it.
import { gapOf } from "../store/coverage.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { type Acceptance, accepts } from "./accepted-failures.js";
import { type ModuleEntry, type PlacedModule, reportedEntries, type TargetEntry } from "./placement.js";
import { type Selection, targetEntriesOf } from "./plan.js";
import type { Failure, KernelReport, KernelStatus, Problem } from "./report.js";
import { locate, positionOf } from "./units.js";

type KernelOutcome = Omit<KernelReport, "module" | "name" | "target" | "store" | "occurrences"> & {
  readonly diagnostic?: Diagnostic;
};

/** The statuses of a kernel for which the store has no verdict. */
export const NOT_STORED = ["missing", "stale", "damaged", "untrusted"] as const;

export function kernelOutcomes(
  batches: readonly Selection[],
  acceptances: readonly Acceptance[],
): { kernels: KernelReport[]; failures: Failure[] } {
  const kernels: KernelReport[] = [];
  const failures: Failure[] = [];
  for (const batch of batches) {
    const module = batch.module.unit.key;
    const copies = countCopies(batch);
    for (const entry of reportedEntries(batch.module)) {
      const { store, occurrences } = entry;
      for (const targetEntry of targetEntriesOf(batch, entry)) {
        const target = targetEntry.target.name;
        for (const { name } of batch.kernels) {
          const { diagnostic, ...outcome } = outcomeOf(batch.module, entry, targetEntry, name);
          const count = occurrences.length * (copies.get(name) ?? 1);
          kernels.push({ module, name, target, store: store.path, occurrences: count, ...outcome });
          if (!diagnostic) continue;
          const failure = { kernel: name, target, ...locate(diagnostic, occurrences[0]), module };
          failures.push({ ...failure, accepted: acceptances.some((acceptance) => accepts(acceptance, failure)) });
        }
      }
    }
  }
  return { kernels, failures };
}

/** A weak kernel is compiled once, and counts for each link input that holds it. */
function countCopies({ module }: Selection): Map<string, number> {
  const copies = new Map<string, number>();
  for (const name of module.manifest.linkInputs.flatMap(({ kernels }) => kernels))
    copies.set(name, (copies.get(name) ?? 0) + 1);
  return copies;
}

export function countKernels(kernels: readonly KernelReport[], ...statuses: readonly KernelStatus[]): number {
  return kernels.reduce((sum, { status, occurrences }) => sum + (statuses.includes(status) ? occurrences : 0), 0);
}

/** Faults are reported kernel by kernel, so those of a module with only variables become problems instead. */
export function faultsWithoutKernels(module: PlacedModule): Problem[] {
  const { unit, manifest } = module;
  if (manifest.kernels.length > 0) return [];
  if (manifest.error) return [locate(manifest.error, unit.occurrences[0])];
  const position = positionOf(unit.occurrences[0].inputs[0].image);
  return reportedEntries(module)
    .filter(({ condition }) => condition !== "current")
    .map(({ condition, store }) => ({
      code: `${condition}-module`,
      message: `the module is ${condition} in ${store.path}`,
      remedy: "run again without --check",
      ...position,
    }));
}

function outcomeOf(
  { manifest }: PlacedModule,
  { condition }: ModuleEntry,
  targetEntry: TargetEntry,
  name: string,
): KernelOutcome {
  if (condition !== "current") return { status: condition };
  const result = manifest.error ?? targetEntry.coverage.get(name)?.result;
  if (!result) return { status: gapOf(targetEntry.parts, name) };
  if ("code" in result) return { status: "failed", diagnostic: result };
  const { vgprs, sgprs, lds, scratch, dynamicStack } = result;
  return { status: targetEntry.written.has(name) ? "compiled" : "cached", vgprs, sgprs, lds, scratch, dynamicStack };
}
