// Runs the jobs on the worker pool, and stores each result as it arrives.
import type { CompiledBatch } from "../amdgpu-backend/llvm/interface.js";
import { InputError } from "../scanner/index.js";
import { verdictsOf } from "../store/coverage.js";
import { ObjectCache } from "../store/object-cache.js";
import { at } from "../support/collections.js";
import { isTransient } from "../support/diagnostic.js";
import { findLibLlvm } from "../support/toolchain.js";
import type { PrecompileOptions } from "./options.js";
import type { TargetEntry } from "./placement.js";
import type { Job } from "./plan.js";
import type { Problem } from "./report.js";
import { eachAtOnce } from "./steps.js";
import { locatorOf } from "./units.js";
import type { ObjectCacheLookup } from "./workers/compile-batch.js";
import type { WorkerPool } from "./workers/pool.js";
import type { ModuleLocator } from "./workers/protocol.js";

export async function compileJobs(
  jobs: readonly Job[],
  problems: Problem[],
  options: PrecompileOptions,
  pool: WorkerPool,
): Promise<void> {
  if (jobs.length === 0 || options.signal?.aborted) return;
  // Where LLVM is missing, this says so before any work is done.
  findLibLlvm();
  pool.prestart(jobs.reduce((sum, { kernels, targets }) => sum + kernels.length * targets.length, 0));
  const finished = progressOf(jobs, options);
  const objectCaches = new Map<string, ObjectCache>();
  const unreadable = new Set<string>();
  await eachAtOnce(jobs, pool.jobsInFlight, options.signal, async (job) => {
    try {
      await runJob(job, pool, options.emitLlvm === undefined ? objectLookupFor(job, objectCaches) : undefined);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!unreadable.has(error.problem.file)) problems.push(error.problem);
      unreadable.add(error.problem.file);
    }
    finished(job);
  });
}

/** Looks in the stores that the job writes to. `caches` holds one listing of each store and target, for all jobs. */
function objectLookupFor({ targetEntries }: Job, caches: Map<string, ObjectCache>): ObjectCacheLookup {
  return (batch, target, irSha256) => {
    for (const { store } of targetEntries.filter((entry) => entry.target === target)) {
      const id = `${target.name} ${store.path}`;
      const cache = caches.get(id) ?? new ObjectCache(store, target.name);
      caches.set(id, cache);
      const object = cache.find(batch, irSha256);
      if (object) return object;
    }
    return undefined;
  };
}

async function runJob(job: Job, pool: WorkerPool, findObject: ObjectCacheLookup | undefined): Promise<void> {
  const module = locatorOf(job.module.unit);
  if (job.suspects.length > 0 && (await allFailAgain(job, module, pool))) return;
  const results = await pool.compile(module, job.kernels, job.targets, findObject);
  for (const entry of job.targetEntries) storeBatch(entry, module.key, at(results, job.targets.indexOf(entry.target)));
}

/** Whether every kernel that crashed or hung last time does so again. Then the rest of the batch need not be redone. */
async function allFailAgain({ suspects, targets }: Job, module: ModuleLocator, pool: WorkerPool): Promise<boolean> {
  for (const suspect of suspects) {
    const batches = await pool.compile(module, [suspect], targets);
    if (!batches.every(({ failures }) => failures.some(({ diagnostic }) => isTransient(diagnostic)))) return false;
  }
  return true;
}

function storeBatch({ store, target, coverage, written }: TargetEntry, key: string, batch: CompiledBatch): void {
  store.writePart(key, target.name, batch);
  for (const [name, verdict] of verdictsOf(batch)) {
    coverage.set(name, verdict);
    written.add(name);
  }
}

function progressOf(jobs: readonly Job[], { onProgress }: PrecompileOptions): (finished: Job) => void {
  const kernelsOf = (job: Job): number => job.kernels.length * job.targets.length;
  const workOf = (job: Job): number => (job.weight + 1) * job.targets.length;
  const total = jobs.reduce((sum, job) => sum + kernelsOf(job), 0);
  const allWork = jobs.reduce((sum, job) => sum + workOf(job), 0);
  let done = 0;
  let work = 0;
  onProgress?.({ type: "compile", done, total, fraction: 0 });
  return (job) => {
    done += kernelsOf(job);
    work += workOf(job);
    onProgress?.({ type: "compile", done, total, fraction: work / allWork });
  };
}
