// Runs the jobs on the worker pool, and stores each result as it arrives.
import { InputError } from "../scanner/index.js";
import { verdictsOf } from "../store/coverage.js";
import { EarlierObjects } from "../store/earlier-objects.js";
import { isTransient } from "../support/diagnostic.js";
import { findToolchain } from "../support/toolchain.js";
import type { PrecompileOptions } from "./options.js";
import type { Shelf } from "./placement.js";
import type { Job } from "./plan.js";
import type { Problem } from "./report.js";
import { locatorOf } from "./units.js";
import { defaultJobs } from "./workers/capacity.js";
import type { Recall } from "./workers/crew.js";
import { type Compile, runPool } from "./workers/pool.js";
import { type CompiledBatch, type ModuleLocator } from "./workers/protocol.js";
import { type LoweringWorker, loweringWorker } from "./workers/workers.js";

export async function compileJobs(
  jobs: readonly Job[],
  problems: Problem[],
  options: PrecompileOptions,
  firstLowerer: LoweringWorker,
): Promise<void> {
  if (jobs.length === 0 || options.signal?.aborted) return;
  const pool = {
    toolchain: findToolchain(),
    workers: options.jobs ?? defaultJobs(),
    timeout: options.timeout,
    irDirectory: options.emitLlvm,
    signal: options.signal,
    lowerer: (index: number) => (index === 0 ? firstLowerer : loweringWorker()),
  };
  const finished = progressOf(jobs, options);
  const earlier = new Map<string, EarlierObjects>();
  const unreadable = new Set<string>();
  await runPool(jobs, pool, async (job, compile) => {
    try {
      await runJob(job, compile, options.emitLlvm === undefined ? recallFor(job, earlier) : undefined);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (!unreadable.has(error.problem.file)) problems.push(error.problem);
      unreadable.add(error.problem.file);
    }
    finished(job);
  });
}

/** Looks in the stores that the job writes to. `earlier` keeps what has been listed of each. */
function recallFor({ shelves }: Job, earlier: Map<string, EarlierObjects>): Recall {
  return (batch, target, irSha256) => {
    for (const { store } of shelves.filter((shelf) => shelf.target === target)) {
      const id = `${target.name} ${store.path}`;
      const objects = earlier.get(id) ?? new EarlierObjects(store, target.name);
      earlier.set(id, objects);
      const object = objects.find(batch, irSha256);
      if (object) return object;
    }
    return undefined;
  };
}

async function runJob(job: Job, compile: Compile, recall: Recall | undefined): Promise<void> {
  const module = locatorOf(job.module.found);
  if (job.suspects.length > 0 && (await allFailAgain(job, module, compile))) return;
  const results = await compile(module, job.kernels, job.targets, recall);
  for (const shelf of job.shelves) {
    for (const batch of results[job.targets.indexOf(shelf.target)] ?? []) shelve(shelf, module.key, batch);
  }
}

/** If so, the stored part stands, and its innocent kernels need not be compiled again. */
async function allFailAgain({ suspects, targets }: Job, module: ModuleLocator, compile: Compile): Promise<boolean> {
  for (const suspect of suspects) {
    const batches = (await compile(module, [suspect], targets)).flat();
    if (!batches.every(({ failures }) => failures.some(({ diagnostic }) => isTransient(diagnostic)))) return false;
  }
  return true;
}

function shelve({ store, target, coverage, written }: Shelf, key: string, batch: CompiledBatch): void {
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
