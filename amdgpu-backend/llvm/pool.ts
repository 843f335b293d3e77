// Feeds jobs, in the order given, to long-lived worker processes.
import type { Target } from "../targets.js";
import type { Toolchain } from "../toolchain.js";
import { type WeighedKernel, weightOf } from "./batches.js";
import { compileBatch, type Try } from "./compile-batch.js";
import type { CompiledBatch, ModuleLocator } from "./protocol.js";
import { WorkerProcess } from "./worker-process.js";

export interface PoolOptions {
  readonly toolchain: Toolchain;
  readonly workers: number;
  /** Seconds for one batch and target. By default it grows with the batch. */
  readonly timeout?: number;
  readonly irDirectory?: string;
  /** Ends the work early, and without an error. */
  readonly signal?: AbortSignal;
  /** The workers' program: one that calls `serve`. */
  readonly program?: URL;
}

/** Gives the batches for each target. Throws `InputError` if the module can no longer be read. */
export type Compile = (
  module: ModuleLocator,
  kernels: readonly WeighedKernel[],
  targets: readonly Target[],
) => Promise<CompiledBatch[][]>;

/** Calls `work` for each job with a free worker. The first error ends the rest. No worker is left when it settles. */
export async function runPool<Job>(
  jobs: readonly Job[],
  options: PoolOptions,
  work: (job: Job, compile: Compile) => Promise<void>,
): Promise<void> {
  const { toolchain, signal, program = new URL("worker.js", import.meta.url) } = options;
  if (signal?.aborted) return;
  const count = Math.min(options.workers, jobs.length);
  const workers = Array.from({ length: count }, () => new WorkerProcess(program, toolchain));
  const stop = (): Promise<unknown> => Promise.all(workers.map((worker) => worker.stop()));
  const onAbort = (): void => void stop();
  const queue = jobs.values();

  async function drain(worker: WorkerProcess): Promise<void> {
    const compile: Compile = (module, kernels, targets) =>
      compileBatch(tryOn(worker, module, options), kernels, targets);
    for (const job of queue) await work(job, compile);
    await worker.stop();
  }

  signal?.addEventListener("abort", onAbort);
  try {
    await Promise.all(workers.map(drain));
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", onAbort);
    await stop();
  }
}

function tryOn(worker: WorkerProcess, module: ModuleLocator, { timeout, irDirectory }: PoolOptions): Try {
  return (kernels, targets) => {
    const seconds = (timeout ?? usualTimeout(weightOf(kernels))) * targets.length;
    return worker.run({ module, kernels: kernels.map(({ name }) => name), targets, irDirectory }, seconds);
  };
}

/** Two minutes, and five more for each megabyte of PTX: far above honest work, even on a busy machine. */
function usualTimeout(weight: number): number {
  return 120 + (300 * weight) / 1e6;
}
