// Turns modules into batches, takes this shard's share of them, and finds what is left to compile.
import type { Target } from "../amdgpu-backend/targets.js";
import { isSuspect } from "../store/coverage.js";
import type { WeightedKernel } from "../store/manifest.js";
import { groupBy } from "../support/collections.js";
import type { ModuleEntry, PlacedModule, TargetEntry } from "./placement.js";
import type { KernelChoice } from "./profile.js";
import type { Shard } from "./report.js";
import { compareKeys } from "./units.js";
import { isVariant, variantsOf } from "./variants.js";
import { BATCH_WEIGHT, cutIntoBatches, weightOf } from "./workers/batches.js";

/** Some kernels of one module. */
export interface Selection {
  readonly module: PlacedModule;
  readonly kernels: readonly WeightedKernel[];
  /** The targets that need them, if not all do. */
  readonly onlyFor?: readonly Target[];
}

export interface PlannedBatch extends Selection {
  readonly weight: number;
}

/** The kernels of a batch that are missing from each of `targetEntries`. They are parsed once for all the targets. */
export interface Job extends PlannedBatch {
  readonly targets: Target[];
  readonly targetEntries: TargetEntry[];
  /** Where the job only retries a batch that is stored, the kernels that crashed or hung last time. Otherwise empty. */
  readonly suspects: readonly WeightedKernel[];
}

/** The batches of the chosen kernels, or of all, module by module. */
export function batchesOf(modules: readonly PlacedModule[], choice?: KernelChoice): PlannedBatch[] {
  return modules
    .toSorted(byModule)
    .flatMap((module) =>
      cut({ module, kernels: choice?.from(module.unit, module.manifest.kernels) ?? module.manifest.kernels }),
    );
}

export function cut(selection: Selection): PlannedBatch[] {
  const { module, onlyFor } = selection;
  return cutIntoBatches(selection.kernels).map((kernels) => ({ module, kernels, onlyFor, weight: weightOf(kernels) }));
}

/** For each batch, the variants of its kernels as they stand now, apart from those that are among the batches. */
export function variantsOfBatches(batches: readonly Selection[], targets: readonly Target[]): Selection[] {
  const planned = new Set(
    batches.flatMap(({ module, kernels }) =>
      kernels.flatMap(({ name }) => (isVariant(name) ? module.unit.key + name : [])),
    ),
  );
  return batches.flatMap(({ module, kernels: usual }) => {
    const entries = module.entries.flatMap(({ targetEntries }) => targetEntries);
    const variantsFor = (target: Target): WeightedKernel[] =>
      usual.flatMap(({ name, weight }) =>
        [...new Set(entries.flatMap((each) => (each.target === target ? variantsOf(each.coverage, name) : [])))]
          .filter((variant) => planned.size === 0 || !planned.has(module.unit.key + variant))
          .map((variant) => ({ name: variant, weight })),
      );
    const each = targets.map((target) => ({ target, kernels: variantsFor(target) }));
    return [...groupBy(each, ({ kernels }) => kernels.map(({ name }) => name).join()).values()].map((alike) => ({
      module,
      kernels: alike[0].kernels,
      onlyFor: alike.map(({ target }) => target),
    }));
  });
}

/** Those of a store's entries that the batch belongs in. */
export function targetEntriesOf({ onlyFor }: Selection, { targetEntries }: ModuleEntry): TargetEntry[] {
  return targetEntries.filter(({ target }) => onlyFor?.includes(target) ?? true);
}

/** Greedy partition: the heaviest batch left goes to the lightest shard. Only weights count, so all machines agree. */
export function shareOf<T extends { readonly weight: number }>(batches: readonly T[], { index, count }: Shard): T[] {
  const loads = new Array<number>(Math.min(count, batches.length)).fill(0);
  const share = new Set<T>();
  for (const batch of batches.toSorted((a, b) => b.weight - a.weight)) {
    const lightest = loads.reduce((best, load, shard) => (load < (loads[best] ?? 0) ? shard : best), 0);
    loads[lightest] = (loads[lightest] ?? 0) + batch.weight;
    if (lightest === index - 1) share.add(batch);
  }
  return batches.filter((batch) => share.has(batch));
}

/** Heaviest first, so that the cores finish together. With `afresh`, cached kernels are compiled again. */
export function jobsFor(batches: readonly PlannedBatch[], afresh: boolean): Job[] {
  return batches
    .filter(({ module }) => !module.manifest.error)
    .flatMap((batch) => jobsOfBatch(batch, afresh))
    .sort(
      (a, b) => weightClass(b.weight) - weightClass(a.weight) || byModule(a.module, b.module) || b.weight - a.weight,
    );
}

/**
 * Jobs are ordered by powers of two and not by exact weight, so that a worker mostly stays with the module it has read.
 */
function weightClass(weight: number): number {
  return Math.max(0, Math.floor(Math.log2(weight / BATCH_WEIGHT)));
}

function byModule(a: PlacedModule, b: PlacedModule): number {
  return compareKeys(a.unit, b.unit);
}

function jobsOfBatch(batch: PlannedBatch, afresh: boolean): Job[] {
  const { module, kernels } = batch;
  const jobs = new Map<string, Job>();
  for (const targetEntry of module.entries.flatMap((entry) => targetEntriesOf(batch, entry))) {
    const { coverage, target } = targetEntry;
    const wanted = kernels.filter(({ name }) => afresh || coverage.get(name)?.provisional !== false);
    if (wanted.length === 0) continue;
    const isRetry = !afresh && wanted.every(({ name }) => coverage.has(name));
    const suspects = isRetry ? wanted.filter(({ name }) => isSuspect(coverage.get(name))) : [];
    const id = JSON.stringify([wanted, suspects]);
    const job = jobs.get(id) ?? {
      module,
      kernels: wanted,
      weight: weightOf(wanted),
      suspects,
      targets: [],
      targetEntries: [],
    };
    jobs.set(id, job);
    job.targetEntries.push(targetEntry);
    if (!job.targets.includes(target)) job.targets.push(target);
  }
  return [...jobs.values()];
}
