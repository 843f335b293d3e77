// Reads off the shelves what became of each kernel, and makes the report.
import { gapOf } from "../store/coverage.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { type Acceptance, accepts } from "./accepted-failures.js";
import type { PlacedModule, Placement, Shelf } from "./placement.js";
import type { Batch } from "./plan.js";
import type { Failure, KernelReport, KernelStatus, Problem } from "./report.js";
import { locate, positionOf } from "./units.js";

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
    const copies = countCopies(batch);
    for (const placement of batch.module.placements) {
      const { store, occurrences, shelves } = placement;
      for (const [shelf, name] of shelves.flatMap((each) => batch.kernels.map(({ name }) => [each, name] as const))) {
        const target = shelf.target.name;
        const { diagnostic, ...outcome } = outcomeOf(batch.module, placement, shelf, name);
        const count = occurrences.length * (copies.get(name) ?? 1);
        kernels.push({ module, name, target, store: store.path, occurrences: count, ...outcome });
        if (!diagnostic) continue;
        const failure = { kernel: name, target, ...locate(diagnostic, occurrences[0]), module };
        failures.push({ ...failure, accepted: acceptances.some((acceptance) => accepts(acceptance, failure)) });
      }
    }
  }
  return { kernels, failures };
}

/** A weak kernel is compiled once, and counts for each part that holds it. */
function countCopies({ module }: Batch): Map<string, number> {
  const copies = new Map<string, number>();
  for (const name of module.manifest.parts.flatMap(({ kernels }) => kernels))
    copies.set(name, (copies.get(name) ?? 0) + 1);
  return copies;
}

export function countKernels(kernels: readonly KernelReport[], ...statuses: readonly KernelStatus[]): number {
  return kernels.reduce((sum, { status, occurrences }) => sum + (statuses.includes(status) ? occurrences : 0), 0);
}

/** A module with no kernels, only variables, has no kernel to report its faults through. */
export function faultsWithoutKernels({ found, manifest, placements }: PlacedModule): Problem[] {
  if (manifest.kernels.length > 0) return [];
  if (manifest.error) return [locate(manifest.error, found.occurrences[0])];
  const position = positionOf(found.occurrences[0].parts[0].image);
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
