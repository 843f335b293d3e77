// Turns modules into batches, takes this shard's share of them, and finds what is left to compile.
import type { Target } from "../amdgpu-backend/targets.js";
import { isSuspect } from "../store/coverage.js";
import type { PlacedModule, Shelf } from "./placement.js";
import { type Profile, profiledKernels } from "./profile.js";
import type { Shard } from "./report.js";
import { compareKeys } from "./units.js";
import { cutIntoBatches, type WeighedKernel, weightClass, weightOf } from "./workers/batches.js";

export interface Batch {
  readonly module: PlacedModule;
  readonly kernels: readonly WeighedKernel[];
  readonly weight: number;
}

/** Kernels that some shelves all lack. They are parsed once for all of those shelves' targets. */
export interface Job extends Batch {
  readonly targets: Target[];
  readonly shelves: Shelf[];
  /** If the last run left a verdict on every kernel, those that crashed or hung then. Otherwise empty. */
  readonly suspects: readonly WeighedKernel[];
}

/** The batches that this run answers for, module by module. */
export function batchesOf(modules: readonly PlacedModule[], shard?: Shard, profile?: Profile): Batch[] {
  const wanted = (module: PlacedModule): readonly WeighedKernel[] =>
    profile ? profiledKernels(profile, module) : module.manifest.kernels;
  const batches = modules
    .toSorted(byModule)
    .flatMap((module) =>
      cutIntoBatches(wanted(module)).map((kernels) => ({ module, kernels, weight: weightOf(kernels) })),
    );
  return shard ? shareOf(batches, shard) : batches;
}

/** Deals the heaviest batch to the lightest shard. Neither paths nor the store enter, so every machine agrees. */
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

/** Heaviest first, so that the cores finish together. With `afresh`, what is cached counts for nothing. */
export function jobsFor(batches: readonly Batch[], afresh: boolean): Job[] {
  return batches
    .filter(({ module }) => !module.manifest.error)
    .flatMap((batch) => jobsOfBatch(batch, afresh))
    .sort(
      (a, b) => weightClass(b.weight) - weightClass(a.weight) || byModule(a.module, b.module) || b.weight - a.weight,
    );
}

function byModule(a: PlacedModule, b: PlacedModule): number {
  return compareKeys(a.found, b.found);
}

function jobsOfBatch({ module, kernels }: Batch, afresh: boolean): Job[] {
  const jobs = new Map<string, Job>();
  for (const shelf of module.placements.flatMap(({ shelves }) => shelves)) {
    const { coverage, target } = shelf;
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
      shelves: [],
    };
    jobs.set(id, job);
    job.shelves.push(shelf);
    if (!job.targets.includes(target)) job.targets.push(target);
  }
  return [...jobs.values()];
}
