// A run from start to end: find the modules, choose their stores, plan the jobs, compile, tidy the stores, and report.
import { resolve } from "node:path";
import type { Target } from "../amdgpu-backend/targets.js";
import { cacheLimit, trimCache, userCache } from "../store/cache.js";
import { compilerVersion } from "../store/compiler-version.js";
import { partsToKeep } from "../store/coverage.js";
import { addOwners } from "../store/owners.js";
import { UsageError } from "../support/errors.js";
import { counted, formatBytes } from "../support/quantities.js";
import { type Acceptance, accepts, readAcceptances } from "./accepted-failures.js";
import { JobRunner } from "./compile.js";
import { outdatedShims } from "./copy-shim.js";
import { type PlacedModule, placeModules, reportedEntries } from "./placement.js";
import { chooseTargets } from "./gpus.js";
import { type Inventory, takeInventory, takeInventoryOfCache } from "./inventory.js";
import { machineCodeProblems, NO_PTX } from "./machine-code.js";
import type { CheckOptions, PrecompileOptions } from "./options.js";
import { findOutOfReach } from "./out-of-reach.js";
import { countKernels, faultsWithoutKernels, kernelOutcomes, NOT_STORED } from "./outcome.js";
import { batchesOf, cut, type PlannedBatch, shareOf, variantsOfBatches } from "./plan.js";
import { choiceOf, countUnmatched, readProfiles, unmatchedProfile, unusedCache } from "./profile.js";
import type { Report } from "./report.js";
import { runTimeKernelProblems } from "./run-time-kernels.js";
import { scanReport } from "./scan.js";
import { defaultJobs } from "./workers/capacity.js";
import { WorkerPool } from "./workers/pool.js";

/** What was found under the paths, and the batches of it that this run is responsible for. */
interface Workload {
  readonly targets: readonly Target[];
  readonly acceptances: readonly Acceptance[];
  readonly inventory: Inventory;
  readonly modules: readonly PlacedModule[];
  readonly batches: readonly PlannedBatch[];
  readonly allVariants: boolean;
}

/** Node's timers cannot run longer. */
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
  const { jobs: cores = defaultJobs(), timeout, emitLlvm: irDirectory } = options;
  const pool = new WorkerPool({ cores, timeout, irDirectory });
  const stop = (): void => void pool.stop();
  run.signal.addEventListener("abort", stop);
  try {
    const runner = new JobRunner(pool, run);
    const workload = await findWorkload(paths, run, runner);
    const jobs = runner.jobsFor(workload.batches);
    // Lightest first: a short budget might never finish the heaviest batch, and then no run would get any further.
    if (timeBudget !== undefined) jobs.reverse();
    // The other cores are idle until the first batch is lowered, so a batch of middling weight goes before the
    // heaviest.
    else jobs.unshift(...jobs.splice(jobs.length >> 1, 1));
    await runner.run(jobs, workload.inventory.problems);
    if (workload.allVariants) {
      const variants = variantsOfBatches(workload.batches, workload.targets).flatMap(cut);
      await runner.run(runner.jobsFor(variants), workload.inventory.problems);
    }
    if (!run.signal.aborted) workload.modules.forEach(tidy);
    settleCache(workload.modules, limit, options);
    options.signal?.throwIfAborted();
    return makeReport(workload, !budget.signal.aborted, options);
  } finally {
    clearTimeout(timer);
    run.signal.removeEventListener("abort", stop);
    await pool.stop();
  }
}

/** Writes nothing. The report is not `ok` if any kernel is missing, stale, damaged, or failed and not accepted. */
export async function check(paths: readonly string[], options: CheckOptions = {}): Promise<Report> {
  validate(options);
  const workload = await findWorkload(paths, options);
  options.signal?.throwIfAborted();
  const report = makeReport(workload, true, options);
  const problems = isJitForbidden() ? [...report.problems, ...runTimeKernelProblems(report)] : report.problems;
  return { ...report, problems, ok: report.ok && problems.length === 0 };
}

const isJitForbidden = (): boolean => process.env.ZLUDA_JIT === "0";

async function findWorkload(
  paths: readonly string[],
  options: PrecompileOptions,
  runner?: JobRunner,
): Promise<Workload> {
  const targets = chooseTargets(options);
  const acceptances = options.acceptFailures === undefined ? [] : readAcceptances(options.acceptFailures);
  const profile = readProfiles(options);
  const isOfCache = paths.length === 0 && options.used && options.cache;
  const inventory = await (isOfCache ? takeInventoryOfCache(options) : takeInventory(paths, options));
  inventory.problems.push(...(await findOutOfReach(inventory, options)), ...outdatedShims(inventory));
  const allVariants = options.allVariants ?? (inventory.shims.length > 0 || isJitForbidden());
  const choice = profile && choiceOf(profile, inventory.units);
  // A profile leaves so little to compile that reading is much of the run. A shard's share is not known yet, and a
  // budget goes to the lightest batches first.
  const startsEarly = runner && choice && !options.shard && options.timeBudget === undefined;
  const onPlaced = startsEarly
    ? (module: PlacedModule): void => runner.startEarly(batchesOf([module], choice))
    : undefined;
  const modules = await placeModules(inventory, targets, { ...options, allVariants, onPlaced }, runner?.pool);
  const all = batchesOf(modules, choice);
  const batches = options.shard ? shareOf(all, options.shard) : all;
  const workload = { targets, acceptances, inventory, modules, batches, allVariants };
  if (options.signal?.aborted || !profile) return workload;
  const unmatched = countUnmatched(
    profile,
    all.flatMap(({ kernels }) => kernels),
  );
  if (all.length === 0) {
    inventory.problems.push(isOfCache ? unusedCache() : unmatchedProfile(options, inventory));
  } else if (unmatched > 0) {
    const message = `none of these files holds ${counted(unmatched, "kernel")} of the profile, which may be of another library`;
    options.onProgress?.({ type: "note", message });
  }
  return workload;
}

/** Removes what crashed runs and older compilers left, so that a complete store is the same however it came about. */
function tidy({ unit: { key }, manifest, entries }: PlacedModule): void {
  const kernels = manifest.kernels.map(({ name }) => name);
  for (const { store, trust, targetEntries } of entries.filter((entry) => entry.store.canWrite(key))) {
    store.removeTemporaries([key]);
    for (const { target, parts, written } of targetEntries) {
      const kept = partsToKeep(written.size > 0 ? store.readParts(key, target.name, trust) : parts, kernels);
      if (kept) store.keepOnly(key, target.name, kept);
    }
  }
}

function settleCache(modules: readonly PlacedModule[], limit: number, { onProgress }: PrecompileOptions): void {
  const cache = userCache();
  const inUse = modules.filter(({ entries }) =>
    entries.some(({ store }) => resolve(store.path) === resolve(cache.path)),
  );
  if (inUse.length === 0) return;
  for (const { unit } of inUse) {
    const files = unit.occurrences.flatMap(({ inputs }) => inputs.map(({ image }) => image.file));
    addOwners(
      cache,
      unit.key,
      [...new Set(files)].filter((file) => !file.startsWith(cache.path)),
    );
  }
  const size = trimCache(cache, limit, new Set(inUse.map(({ unit }) => unit.key)));
  if (size <= limit) return;
  const message = `this application alone takes ${formatBytes(size)} of the cache, which is over ZLUDA_CACHE_LIMIT`;
  onProgress?.({ type: "note", message });
}

function makeReport(
  workload: Workload,
  finished: boolean,
  { shard, profiles, used, onProgress }: CheckOptions,
): Report {
  const { inventory, modules, acceptances, batches, allVariants } = workload;
  const variants = variantsOfBatches(batches, workload.targets);
  const { kernels, failures } = kernelOutcomes(allVariants ? [...batches, ...variants] : batches, acceptances);
  const problems = [...inventory.problems, ...modules.flatMap(faultsWithoutKernels)];
  const names = new Map(modules.flatMap(kernelsByModule));
  const scanned = scanReport({ ...inventory, problems }, names);
  if (finished) problems.push(...machineCodeProblems(scanned, inventory.cubinFiles, acceptances));
  const whole = finished && countKernels(kernels, ...NOT_STORED) === 0;
  if (whole && !shard && !profiles && !used) {
    const isUsed = (each: Acceptance): boolean =>
      each.codes.includes(NO_PTX) || failures.some((failure) => accepts(each, failure));
    for (const acceptance of acceptances.filter((each) => !isUsed(each))) {
      onProgress?.({ type: "note", message: `${acceptance.position} accepts a failure that did not occur` });
    }
  }
  return {
    ...scanned,
    problems,
    ok: problems.length === 0 && whole && failures.every(({ accepted }) => accepted),
    totals: {
      ...scanned.totals,
      compiled: countKernels(kernels, "compiled"),
      cached: countKernels(kernels, "cached"),
      failed: countKernels(kernels, "failed"),
    },
    compiler: compilerVersion(),
    targets: workload.targets.map(({ name }) => name),
    stores: [...new Set(modules.flatMap(reportedEntries).map(({ store }) => store.path))].sort(),
    shard,
    profiles,
    used,
    finished,
    failures,
    warnings: [],
    kernels,
    variantsLeft: allVariants ? 0 : countKernels(kernelOutcomes(variants, []).kernels, ...NOT_STORED),
  };
}

function kernelsByModule({ unit, manifest }: PlacedModule): [string, readonly string[]][] {
  if (manifest.linkInputs.length > 0) return manifest.linkInputs.map(({ key, kernels }) => [key, kernels]);
  const names = manifest.kernels.map(({ name }) => name);
  return unit.occurrences.map(({ inputs }) => [inputs[0].key, names]);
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
