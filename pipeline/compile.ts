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
import { type Job, jobsFor, type PlannedBatch } from "./plan.js";
import type { Problem } from "./report.js";
import { eachAtOnce } from "./steps.js";
import { locatorOf } from "./units.js";
import type { ObjectCacheLookup } from "./workers/compile-batch.js";
import type { WorkerPool } from "./workers/pool.js";
import type { ModuleLocator } from "./workers/protocol.js";

/** Jobs that start early wait for the workers beside the modules to be read, so only this many may do so. */
const EARLY_JOBS_PER_SLOT = 2;

export class JobRunner {
  /** One listing of each store and target, for all jobs. */
  private readonly objectCaches = new Map<string, ObjectCache>();
  /** By `idOf`, until `run` stores them. */
  private readonly early = new Map<string, Promise<CompiledBatch[]>>();
  private runningEarly = 0;

  constructor(
    readonly pool: WorkerPool,
    private readonly options: PrecompileOptions,
  ) {}

  jobsFor(batches: readonly PlannedBatch[]): Job[] {
    return jobsFor(batches, this.options.emitLlvm !== undefined);
  }

  /** Begins to compile, if the pool has room, what `run` will be given later. A failure is left for that to meet. */
  startEarly(batches: readonly PlannedBatch[]): void {
    for (const job of this.jobsFor(batches).filter(({ suspects }) => suspects.length === 0)) {
      if (this.runningEarly >= EARLY_JOBS_PER_SLOT * this.pool.jobsInFlight) return;
      const results = this.compile(job);
      this.early.set(idOf(job), results);
      this.runningEarly++;
      void results.catch(() => undefined).then(() => this.runningEarly--);
    }
  }

  async run(jobs: readonly Job[], problems: Problem[]): Promise<void> {
    const { pool, options } = this;
    if (jobs.length === 0 || options.signal?.aborted) return;
    // Where LLVM is missing, this says so before any work is done.
    findLibLlvm();
    pool.prestart(jobs.reduce((sum, { kernels, targets }) => sum + kernels.length * targets.length, 0));
    const finished = progressOf(jobs, options);
    const unreadable = new Set<string>();
    await eachAtOnce(jobs, pool.jobsInFlight, options.signal, async (job) => {
      try {
        await this.runJob(job);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        if (!unreadable.has(error.problem.file)) problems.push(error.problem);
        unreadable.add(error.problem.file);
      }
      finished(job);
    });
  }

  private async runJob(job: Job): Promise<void> {
    const { unit } = job.module;
    if (job.suspects.length > 0 && (await allFailAgain(job, locatorOf(unit), this.pool))) return;
    const results = await (this.early.get(idOf(job)) ?? this.compile(job));
    this.early.delete(idOf(job));
    for (const entry of job.targetEntries) storeBatch(entry, unit.key, at(results, job.targets.indexOf(entry.target)));
  }

  private compile(job: Job): Promise<CompiledBatch[]> {
    const findObject = this.options.emitLlvm === undefined ? this.objectLookupFor(job) : undefined;
    return this.pool.compile(locatorOf(job.module.unit), job.kernels, job.targets, findObject);
  }

  /** Looks in the stores that the job writes to. */
  private objectLookupFor({ targetEntries }: Job): ObjectCacheLookup {
    return (batch, target, irSha256) => {
      for (const { store } of targetEntries.filter((entry) => entry.target === target)) {
        const id = `${target.name} ${store.path}`;
        const cache = this.objectCaches.get(id) ?? new ObjectCache(store, target.name);
        this.objectCaches.set(id, cache);
        const object = cache.find(batch, irSha256);
        if (object) return object;
      }
      return undefined;
    };
  }
}

function idOf({ module, targets, kernels }: Job): string {
  return [module.unit.key, ...[...targets, ...kernels].map(({ name }) => name)].join(" ");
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
