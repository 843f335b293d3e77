// Feeds jobs, in the order given, to long-lived worker processes.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Target } from "../targets.js";
import type { Toolchain } from "../toolchain.js";
import { type WeighedKernel, weightOf } from "./batches.js";
import { compileBatch, type Try } from "./compile-batch.js";
import type { Attempt, CompiledBatch, ModuleLocator } from "./protocol.js";
import { type LlvmWorker, llvmWorker, type LoweringWorker, loweringWorker } from "./workers.js";

/**
 * Lowering is about a tenth of the work, and V8 takes seconds to compile it in each process. So few processes do it, and
 * a job keeps one core busy at a time: first with its turn at one of them, and then with LLVM.
 */
const JOBS_FOR_A_LOWERER = 4;

export interface PoolOptions {
  readonly toolchain: Toolchain;
  /** How many jobs run at once. */
  readonly workers: number;
  /** Seconds for one batch and target. By default it grows with the batch. */
  readonly timeout?: number;
  readonly irDirectory?: string;
  /** Ends the work early, and without an error. */
  readonly signal?: AbortSignal;
  /** Gives each worker that lowers, for the pool to stop. */
  readonly lowerer?: (index: number) => LoweringWorker;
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
  const { toolchain, signal, lowerer = () => loweringWorker() } = options;
  if (signal?.aborted) return;
  const count = Math.min(options.workers, jobs.length);
  const lowerers = Array.from({ length: Math.ceil(count / JOBS_FOR_A_LOWERER) }, (_, index) => lowerer(index));
  const compilers = Array.from({ length: count }, () => llvmWorker(toolchain));
  const workers = [...lowerers, ...compilers];
  const stop = (): Promise<unknown> => Promise.all(workers.map((worker) => worker.stop()));
  const onAbort = (): void => void stop();
  const queue = jobs.values();

  async function drain(compiler: LlvmWorker, index: number): Promise<void> {
    const shared = lowerers[index % lowerers.length] as LoweringWorker;
    const compile: Compile = (module, kernels, targets) =>
      compileBatch(tryOn(shared, compiler, module, options), kernels, targets);
    for (const job of queue) await work(job, compile);
    await compiler.stop();
  }

  signal?.addEventListener("abort", onAbort);
  try {
    for (const worker of workers) worker.wake();
    await Promise.all(compilers.map(drain));
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    signal?.removeEventListener("abort", onAbort);
    await stop();
  }
}

function tryOn(lowerer: LoweringWorker, compiler: LlvmWorker, module: ModuleLocator, options: PoolOptions): Try {
  return async (weighed, targets) => {
    const seconds = options.timeout ?? usualTimeout(weightOf(weighed));
    const kernels = weighed.map(({ name }) => name);
    const batches = await lowerer.run({ module, kernels, targets }, seconds * targets.length);
    if ("code" in batches) return batches;
    const attempts: Attempt[] = [];
    for (const [index, batch] of batches.entries()) {
      const target = targets[index] as Target;
      const irFile = options.irDirectory && join(options.irDirectory, irFileName(module, kernels, target));
      const isEmpty = batch.kernels.length === 0;
      attempts.push(
        isEmpty ? { kernels: [], failures: batch.failures } : await compiler.run({ batch, target, irFile }, seconds),
      );
    }
    return attempts;
  };
}

function irFileName({ key }: ModuleLocator, kernels: readonly string[], target: Target): string {
  const batch = createHash("sha256").update(kernels.join("\n")).digest("hex");
  return `${key.slice(0, 12)}-${batch.slice(0, 8)}-${target.name}.ll`;
}

/** Two minutes, and five more for each megabyte of PTX: far above honest work, even on a busy machine. */
function usualTimeout(weight: number): number {
  return 120 + (300 * weight) / 1e6;
}
