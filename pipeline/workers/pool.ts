// Feeds jobs, in the order given, to long-lived worker processes.
import type { Target } from "../../amdgpu-backend/targets.js";
import type { WeighedKernel } from "./batches.js";
import { compileBatch } from "./compile-batch.js";
import { Crew, type CrewOptions, type Recall } from "./crew.js";
import type { CompiledBatch, ModuleLocator } from "./protocol.js";

export interface PoolOptions extends CrewOptions {
  /** How many may be busy at once. */
  readonly workers: number;
  /** Ends the work early, and without an error. */
  readonly signal?: AbortSignal;
}

/** Gives the batches for each target. Throws `InputError` if the module can no longer be read. */
export type Compile = (
  module: ModuleLocator,
  kernels: readonly WeighedKernel[],
  targets: readonly Target[],
  recall?: Recall,
) => Promise<CompiledBatch[][]>;

/** Calls `work` for each job, a few at a time. The first error ends the rest. No worker is left when it settles. */
export async function runPool<Job>(
  jobs: readonly Job[],
  options: PoolOptions,
  work: (job: Job, compile: Compile) => Promise<void>,
): Promise<void> {
  const { signal } = options;
  if (signal?.aborted) return;
  const crew = new Crew(Math.min(options.workers, jobs.length), options);
  const onAbort = (): void => void crew.stop();
  const queue = jobs.values();
  const compile: Compile = (module, kernels, targets, recall) =>
    compileBatch((some, wanted) => crew.attempt(module, some, wanted, recall), kernels, targets);

  async function drain(): Promise<void> {
    for (const job of queue) await work(job, compile);
  }

  signal?.addEventListener("abort", onAbort);
  try {
    await Promise.all(Array.from({ length: crew.batchesAtOnce }, drain));
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", onAbort);
    await crew.stop();
  }
}
