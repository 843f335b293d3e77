// Turns modules into batches, takes this shard's share of them, and finds what is left to compile.
import type { Target } from "../amdgpu-backend/targets.js";
import { isSuspect } from "../store/coverage.js";
import type { WeightedKernel } from "../store/manifest.js";
import { groupBy } from "../support/collections.js";
import type { ModuleEntry, PlacedModule, TargetEntry } from "./placement.js";
import { type Profile, profiledKernels } from "./profile.js";
import type { Shard } from "./report.js";
import { compareKeys } from "./units.js";
import { variantsOf } from "./variants.js";
import { BATCH_WEIGHT, cutIntoBatches, weightOf } from "./workers/batches.js";

export interface PlannedBatch {
  readonly module: PlacedModule;
  readonly kernels: readonly WeightedKernel[];
  readonly weight: number;
  /** The targets that need it, if not all do. */
  readonly onlyFor?: readonly Target[];
}

/** The kernels of a batch that are missing from each of `targetEntries`. They are parsed once for all the targets. */
export interface Job extends PlannedBatch {
  readonly targets: Target[];
  readonly targetEntries: TargetEntry[];
  /** Where the job only retries a batch that is stored, the kernels that crashed or hung last time. Otherwise empty. */
  readonly suspects: readonly WeightedKernel[];
}

/** The batches that this run is responsible for, module by module. */
export function batchesOf(modules: readonly PlacedModule[], shard?: Shard, profile?: Profile): PlannedBatch[] {
  const wanted = (module: PlacedModule): readonly WeightedKernel[] =>
    profile ? profiledKernels(profile, module) : module.manifest.kernels;
  const batches = modules
    .toSorted(byModule)
    .flatMap((module) =>
      cutIntoBatches(wanted(module)).map((kernels) => ({ module, kernels, weight: weightOf(kernels) })),
    );
  return shard ? shareOf(batches, shard) : batches;
}

/** For each batch, the variants of its kernels as they stand now, apart from those that are among the batches. */
export function variantBatchesOf(batches: readonly PlannedBatch[], targets: readonly Target[]): PlannedBatch[] {
  const idOf = ({ unit }: PlacedModule, name: string): string => unit.key + name;
  const planned = new Set(batches.flatMap(({ module, kernels }) => kernels.map(({ name }) => idOf(module, name))));
  return batches.flatMap(({ module, kernels: usual }) => {
    const variantsFor = (target: Target): WeightedKernel[] => {
      const entries = module.entries.flatMap(({ targetEntries }) =>
        targetEntries.filter((each) => each.target === target),
      );
      return usual.flatMap(({ name, weight }) =>
        [...new Set(entries.flatMap(({ coverage }) => variantsOf(coverage, name)))]
          .filter((variant) => !planned.has(idOf(module, variant)))
          .map((variant) => ({ name: variant, weight })),
      );
    };
    return [...groupBy(targets, (target) => JSON.stringify(variantsFor(target))).values()].flatMap((onlyFor) =>
      cutIntoBatches(variantsFor(onlyFor[0])).map((kernels) => ({
        module,
        kernels,
        weight: weightOf(kernels),
        onlyFor,
      })),
    );
  });
}

/** Those of a store's entries that the batch belongs in. */
export function targetEntriesOf({ onlyFor }: PlannedBatch, { targetEntries }: ModuleEntry): TargetEntry[] {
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
