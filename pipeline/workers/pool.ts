// The worker processes of one run. A batch goes to a lowering worker, and then to an LLVM worker for each target.
import { join } from "node:path";
import type { CompiledBatch, EncodedBatch } from "../../amdgpu-backend/llvm/interface.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { WeightedKernel } from "../../store/manifest.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import { sha256 } from "../../support/sha256.js";
import type { Toolchain } from "../../support/toolchain.js";
import { weightOf } from "./batches.js";
import { compileOrBisect } from "./bisect.js";
import type { Attempt, LlvmRequest, ModuleLocator } from "./protocol.js";
import { ResourcePool } from "./resource-pool.js";
import { type LlvmWorker, llvmWorker, type LoweringWorker, loweringWorker } from "./tuning.js";

export interface PoolOptions {
  readonly toolchain: Toolchain;
  /** How many workers may be busy at once. */
  readonly workers: number;
  /** Seconds for one batch and target. By default it grows with the batch. */
  readonly timeout?: number;
  /** Where to write each batch's LLVM IR. */
  readonly irDirectory?: string;
  /** Supplies the lowering workers, perhaps already started. The pool stops them. */
  readonly lowerer?: (index: number) => LoweringWorker;
  /** Ends the work early, and without an error. */
  readonly signal?: AbortSignal;
}

/** Finds a code object that was made earlier from the same IR, so that LLVM need not run. */
export type ObjectCacheLookup = (batch: EncodedBatch, target: Target, irSha256: string) => Uint8Array | undefined;

/** Lowering is a tenth to a quarter of the work, and V8 takes seconds to compile that code in each new process. */
const CORES_PER_LOWERER = 3;

export class WorkerPool {
  private readonly lowerers: ResourcePool<LoweringWorker>;
  private readonly compilers: ResourcePool<LlvmWorker>;
  /** There are more workers than cores, so a worker is busy only while it holds one of these. */
  private readonly cores: ResourcePool<number>;

  /**
   * Calls `work` for each job in order, a few at a time.
   * The first error ends the rest. No worker outlives the call.
   */
  static async run<Job>(
    jobs: readonly Job[],
    options: PoolOptions,
    work: (job: Job, pool: WorkerPool) => Promise<void>,
  ): Promise<void> {
    const { signal } = options;
    if (signal?.aborted) return;
    const pool = new WorkerPool(Math.min(options.workers, jobs.length), options);
    const onAbort = (): void => void pool.stop();
    const queue = jobs.values();
    const drain = async (): Promise<void> => {
      for (const job of queue) await work(job, pool);
    };

    signal?.addEventListener("abort", onAbort);
    try {
      await Promise.all(Array.from({ length: pool.jobsInFlight }, drain));
    } catch (error) {
      if (!signal?.aborted) throw error;
    } finally {
      signal?.removeEventListener("abort", onAbort);
      await pool.stop();
    }
  }

  private constructor(
    cores: number,
    private readonly options: PoolOptions,
  ) {
    const { toolchain, lowerer = () => loweringWorker() } = options;
    this.lowerers = new ResourcePool(Math.ceil(cores / CORES_PER_LOWERER), lowerer);
    this.compilers = new ResourcePool(cores, () => llvmWorker(toolchain));
    this.cores = new ResourcePool(cores, (index) => index);
    // Nothing can be compiled until something is lowered, so those workers start first.
    void prestart(this.lowerers.all).then(() => prestart(this.compilers.all));
  }

  /** Gives the batches for each target. Throws `InputError` if the module can no longer be read. */
  compile(
    module: ModuleLocator,
    kernels: readonly WeightedKernel[],
    targets: readonly Target[],
    findObject?: ObjectCacheLookup,
  ): Promise<CompiledBatch[][]> {
    return compileOrBisect((some, wanted) => this.attempt(module, some, wanted, findObject), kernels, targets);
  }

  /** Enough are lowered ahead that a core which comes free finds a batch ready for LLVM. */
  private get jobsInFlight(): number {
    return this.cores.all.length + 2 * this.lowerers.all.length;
  }

  private async stop(): Promise<void> {
    await Promise.all([...this.lowerers.all, ...this.compilers.all].map((worker) => worker.stop()));
  }

  /** One attempt for each target, or why lowering failed as a whole. */
  private async attempt(
    module: ModuleLocator,
    weighted: readonly WeightedKernel[],
    targets: readonly Target[],
    findObject?: ObjectCacheLookup,
  ): Promise<Attempt[] | Diagnostic> {
    const { timeout: seconds = defaultTimeout(weightOf(weighted)), irDirectory } = this.options;
    const kernels = weighted.map(({ name }) => name);
    const batches = await this.lowerers.lend((worker) =>
      this.cores.lend(() => worker.run({ module, kernels, targets }, seconds * targets.length)),
    );
    if ("code" in batches) return batches;
    return Promise.all(
      batches.map(async (batch, index) => {
        if (batch.kernels.length === 0) return { kernels: [], failures: batch.failures };
        const target = targets[index] as Target;
        const irSha256 = sha256(batch.ir);
        const irFile = irDirectory === undefined ? undefined : join(irDirectory, irFileName(module, kernels, target));
        const cachedObject = findObject?.(batch, target, irSha256);
        const attempt = await this.runLlvm({ batch, target, irFile, cachedObject }, seconds);
        return "code" in attempt ? attempt : { ...attempt, irSha256 };
      }),
    );
  }

  private runLlvm(request: LlvmRequest, seconds: number): Promise<Attempt> {
    return this.compilers.lend((worker) => this.cores.lend(() => worker.run(request, seconds)));
  }
}

function prestart(workers: readonly (LoweringWorker | LlvmWorker)[]): Promise<unknown> {
  return Promise.all(workers.map((worker) => worker.prestart()));
}

function irFileName({ key }: ModuleLocator, kernels: readonly string[], target: Target): string {
  return `${key.slice(0, 12)}-${sha256(kernels.join("\n")).slice(0, 8)}-${target.name}.ll`;
}

/** Two minutes, and five more for each megabyte of PTX: far more than a sound compile takes, even on a busy machine. */
function defaultTimeout(weight: number): number {
  return 120 + (300 * weight) / 1e6;
}
