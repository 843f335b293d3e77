// The pipeline: scan, place, plan, compile, tidy, report.
import { resolve } from "node:path";
import type { Target } from "../amdgpu-backend/targets.js";
import { counted, formatBytes } from "../cli/output/format.js";
import { cacheLimit, trimCache, userCache } from "../store/cache.js";
import { compilerVersion } from "../store/compiler-version.js";
import { partsToKeep } from "../store/coverage.js";
import { UsageError } from "../support/errors.js";
import { type Acceptance, accepts, readAcceptances } from "./accepted-failures.js";
import { compileJobs } from "./compile.js";
import { chooseTargets } from "./gpus.js";
import { type Inventory, takeInventory } from "./inventory.js";
import type { CheckOptions, PrecompileOptions } from "./options.js";
import { countKernels, faultsWithoutKernels, kernelOutcomes } from "./outcome.js";
import { type PlacedModule, placeModules } from "./placement.js";
import { type Batch, batchesOf, jobsFor } from "./plan.js";
import { countUnmatched, readProfiles, withCopies } from "./profile.js";
import type { Report } from "./report.js";
import { scanReport } from "./scan.js";
import { loweringWorker } from "./workers/workers.js";

interface Survey {
  readonly targets: readonly Target[];
  readonly acceptances: readonly Acceptance[];
  readonly inventory: Inventory;
  readonly modules: readonly PlacedModule[];
  readonly batches: readonly Batch[];
}

/** A timer cannot run longer. */
const LONGEST_BUDGET_SECONDS = 24 * 86400;

/**
 * Compiles every kernel under `paths` that the store lacks. Bad input and kernels that fail are in the report; the
 * promise rejects only for wrong options, a broken environment or an abort.
 */
export async function precompile(paths: readonly string[], options: PrecompileOptions = {}): Promise<Report> {
  validate(options);
  const limit = cacheLimit();
  const { timeBudget } = options;
  const budget = new AbortController();
  const timer = timeBudget === undefined ? undefined : setTimeout(() => budget.abort(), timeBudget * 1000);
  const run = { ...options, signal: AbortSignal.any([budget.signal, options.signal ?? []].flat()) };
  const lowerer = loweringWorker(options.jobs === 1);
  try {
    // A new module nearly always has kernels to compile, so a worker starts while this process outlines it.
    const survey = await surveyStores(paths, true, run, () => void lowerer.wake());
    const jobs = jobsFor(survey.batches, options.emitLlvm !== undefined);
    // A short budget might never finish the heaviest batch, and then no run would get any further.
    if (timeBudget !== undefined) jobs.reverse();
    // The other cores wait for the first batch to be lowered, so that is not the heaviest.
    else jobs.unshift(...jobs.splice(jobs.length >> 1, 1));
    await compileJobs(jobs, survey.inventory.problems, run, lowerer);
    if (!run.signal.aborted) survey.modules.forEach(tidy);
    limitCache(survey.modules, limit, options);
    options.signal?.throwIfAborted();
    return makeReport(survey, !budget.signal.aborted, options);
  } finally {
    clearTimeout(timer);
    await lowerer.stop();
  }
}

/** Writes nothing. The report is not `ok` if any kernel is missing, stale, damaged, or failed and not accepted. */
export async function check(paths: readonly string[], options: CheckOptions = {}): Promise<Report> {
  validate(options);
  const survey = await surveyStores(paths, false, options);
  options.signal?.throwIfAborted();
  return makeReport(survey, true, options);
}

async function surveyStores(
  paths: readonly string[],
  write: boolean,
  options: CheckOptions,
  onNewModule?: () => void,
): Promise<Survey> {
  const targets = chooseTargets(options);
  const acceptances = options.acceptFailures === undefined ? [] : readAcceptances(options.acceptFailures);
  const profile = options.profiles && readProfiles(options.profiles);
  const inventory = await takeInventory(paths, options);
  const modules = await placeModules(inventory, targets, write, options, onNewModule);
  const unmatched = profile && !options.signal?.aborted ? countUnmatched(profile, modules) : 0;
  if (unmatched > 0) {
    const message = `none of these files holds ${counted(unmatched, "kernel")} of the profile, which may be of another library or build`;
    options.onProgress?.({ type: "note", message });
  }
  const batches = batchesOf(modules, options.shard, profile && withCopies(profile, modules));
  return { targets, acceptances, inventory, modules, batches };
}

/** Removes what crashed runs and older compilers left, so that any history ends in the same store. */
function tidy({ found: { key }, manifest, placements }: PlacedModule): void {
  const kernels = manifest.kernels.map(({ name }) => name);
  for (const { store, shelves } of placements.filter((placement) => placement.store.canWrite(key))) {
    store.removeTemporaries([key]);
    for (const { target, parts, written } of shelves) {
      const kept = partsToKeep(written.size > 0 ? store.readParts(key, target.name) : parts, kernels);
      if (kept) store.keepOnly(key, target.name, kept);
    }
  }
}

function limitCache(modules: readonly PlacedModule[], limit: number, { onProgress }: PrecompileOptions): void {
  const cache = userCache();
  const inUse = modules.filter(({ placements }) =>
    placements.some(({ store }) => resolve(store.path) === resolve(cache.path)),
  );
  if (inUse.length === 0) return;
  const size = trimCache(cache, limit, new Set(inUse.map(({ found }) => found.key)));
  if (size <= limit) return;
  const message = `this application alone takes ${formatBytes(size)} of the cache, which is over ZLUDA_CACHE_LIMIT`;
  onProgress?.({ type: "note", message });
}

function makeReport(survey: Survey, finished: boolean, { shard, profiles, onProgress }: CheckOptions): Report {
  const { inventory, modules, acceptances } = survey;
  const { kernels, failures } = kernelOutcomes(survey.batches, acceptances);
  const problems = [...inventory.problems, ...modules.flatMap(faultsWithoutKernels)];
  const names = new Map(modules.flatMap(kernelsByModule));
  const scanned = scanReport({ ...inventory, problems }, names);
  const whole = finished && countKernels(kernels, "missing", "stale", "damaged") === 0;
  if (whole && !shard && !profiles) {
    for (const acceptance of acceptances.filter((each) => !failures.some((failure) => accepts(each, failure)))) {
      onProgress?.({ type: "note", message: `${acceptance.position} accepts a failure that did not occur` });
    }
  }
  return {
    ...scanned,
    ok: scanned.ok && whole && failures.every(({ accepted }) => accepted),
    totals: {
      ...scanned.totals,
      compiled: countKernels(kernels, "compiled"),
      cached: countKernels(kernels, "cached"),
      failed: countKernels(kernels, "failed"),
    },
    compiler: compilerVersion(),
    targets: survey.targets.map(({ name }) => name),
    stores: [...new Set(modules.flatMap(({ placements }) => placements.map(({ store }) => store.path)))].sort(),
    shard,
    profiles,
    finished,
    failures,
    warnings: [],
    kernels,
  };
}

function kernelsByModule({ found, manifest }: PlacedModule): [string, readonly string[]][] {
  if (manifest.parts.length > 0) return manifest.parts.map(({ key, kernels }) => [key, kernels]);
  return [[found.key, manifest.kernels.map(({ name }) => name)]];
}

function validate({ jobs, shard, timeBudget, timeout }: PrecompileOptions): void {
  const isCount = (value: number): boolean => Number.isSafeInteger(value) && value >= 1;
  if (jobs !== undefined && !isCount(jobs)) throw new UsageError("the number of jobs must be 1 or more");
  if (timeout !== undefined && !(timeout > 0)) throw new UsageError("the time-out must be above 0 seconds");
  if (timeBudget !== undefined && !(timeBudget > 0 && timeBudget <= LONGEST_BUDGET_SECONDS)) {
    throw new UsageError(`the time budget must be above 0 and at most ${LONGEST_BUDGET_SECONDS} seconds`);
  }
  if (shard && !(isCount(shard.index) && isCount(shard.count) && shard.index <= shard.count)) {
    throw new UsageError(`there is no shard ${shard.index}/${shard.count}: shards count from 1/N to N/N`);
  }
}
