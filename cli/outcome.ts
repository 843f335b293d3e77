// Reads off the shelves what became of each kernel, and makes the report.
import type { Diagnostic } from "../ptx-frontend/diagnostic.js";
import { gapOf } from "../store/coverage.js";
import { type Acceptance, accepts } from "./accepted-failures.js";
import { positionOf } from "./inventory.js";
import type { PlacedModule, Placement, Shelf } from "./placement.js";
import type { Batch } from "./plan.js";
import type { Failure, KernelReport, KernelStatus, Problem } from "./report.js";

type Outcome = Omit<KernelReport, "module" | "name" | "target" | "store" | "occurrences"> & {
  readonly diagnostic?: Diagnostic;
};

export function kernelOutcomes(
  batches: readonly Batch[],
  acceptances: readonly Acceptance[],
): { kernels: KernelReport[]; failures: Failure[] } {
  const kernels: KernelReport[] = [];
  const failures: Failure[] = [];
  for (const batch of batches) {
    const module = batch.module.found.key;
    for (const placement of batch.module.placements) {
      const { store, occurrences, shelves } = placement;
      for (const [shelf, name] of shelves.flatMap((each) => batch.kernels.map(({ name }) => [each, name] as const))) {
        const target = shelf.target.name;
        const { diagnostic, ...outcome } = outcomeOf(batch.module, placement, shelf, name);
        kernels.push({ module, name, target, store: store.path, occurrences: occurrences.length, ...outcome });
        if (!diagnostic) continue;
        const failure = { kernel: name, target, ...diagnostic, ...positionOf(occurrences[0].image), module };
        failures.push({ ...failure, accepted: acceptances.some((acceptance) => accepts(acceptance, failure)) });
      }
    }
  }
  return { kernels, failures };
}

export function countKernels(kernels: readonly KernelReport[], ...statuses: readonly KernelStatus[]): number {
  return kernels.reduce((sum, { status, occurrences }) => sum + (statuses.includes(status) ? occurrences : 0), 0);
}

/** A module with no kernels, only variables, has no kernel to report its faults through. */
export function faultsWithoutKernels({ found, manifest, placements }: PlacedModule): Problem[] {
  if (manifest.kernels.length > 0) return [];
  const position = positionOf(found.occurrences[0].image);
  if (manifest.error) return [{ ...manifest.error, ...position }];
  return placements
    .filter(({ condition }) => condition !== "current")
    .map(({ condition, store }) => ({
      code: `${condition}-module`,
      message: `the module is ${condition} in ${store.path}`,
      remedy: "run again without --check",
      ...position,
    }));
}

function outcomeOf({ manifest }: PlacedModule, { condition }: Placement, shelf: Shelf, name: string): Outcome {
  if (condition !== "current") return { status: condition };
  const result = manifest.error ?? shelf.coverage.get(name)?.result;
  if (!result) return { status: gapOf(shelf.parts, name) };
  if ("code" in result) return { status: "failed", diagnostic: result };
  const { vgprs, sgprs, lds, scratch, dynamicStack } = result;
  return { status: shelf.written.has(name) ? "compiled" : "cached", vgprs, sgprs, lds, scratch, dynamicStack };
}
