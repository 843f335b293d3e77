// The workers of one run, and a batch's way through them: first one that lowers, then one with LLVM for each target.
import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import type { Toolchain } from "../../support/toolchain.js";
import { type WeighedKernel, weightOf } from "./batches.js";
import type { Attempt, EncodedBatch, LlvmRequest, ModuleLocator } from "./protocol.js";
import { Supply } from "./supply.js";
import { type LlvmWorker, llvmWorker, type LoweringWorker, loweringWorker } from "./workers.js";

export interface CrewOptions {
  readonly toolchain: Toolchain;
  /** Seconds for one batch and target. By default it grows with the batch. */
  readonly timeout?: number;
  readonly irDirectory?: string;
  /** Gives each worker that lowers, for the crew to stop. */
  readonly lowerer?: (index: number) => LoweringWorker;
}

/** Gives the code object that was once made of this very IR, if it is at hand. */
export type Recall = (batch: EncodedBatch, target: Target, irSha256: string) => Uint8Array | undefined;

/** Lowering is a tenth to a quarter of the work, and V8 takes seconds to compile it anew in each process. */
const CORES_FOR_A_LOWERER = 3;

export class Crew {
  /** With this many batches under way, a core that comes free finds one that is lowered. */
  readonly batchesAtOnce: number;
  private readonly lowerers: Supply<LoweringWorker>;
  private readonly compilers: Supply<LlvmWorker>;
  /** There are more workers than cores, so each needs one of these to work. */
  private readonly cores: Supply<number>;

  constructor(
    cores: number,
    private readonly options: CrewOptions,
  ) {
    const { toolchain, lowerer = () => loweringWorker() } = options;
    const some = <T>(length: number, make: (index: number) => T): Supply<T> =>
      new Supply(Array.from({ length }, (_, index) => make(index)));
    this.lowerers = some(Math.ceil(cores / CORES_FOR_A_LOWERER), lowerer);
    this.compilers = some(cores, () => llvmWorker(toolchain));
    this.cores = some(cores, (index) => index);
    this.batchesAtOnce = cores + 2 * this.lowerers.all.length;
    // Nothing can be compiled until something is lowered, so those workers start first.
    const wake = ({ all }: Supply<LoweringWorker> | Supply<LlvmWorker>): Promise<unknown> =>
      Promise.all(all.map((worker) => worker.wake()));
    void wake(this.lowerers).then(() => wake(this.compilers));
  }

  async stop(): Promise<void> {
    await Promise.all(this.workers.map((worker) => worker.stop()));
  }

  /** One attempt for each target, or why lowering failed as a whole. */
  async attempt(
    module: ModuleLocator,
    weighed: readonly WeighedKernel[],
    targets: readonly Target[],
    recall?: Recall,
  ): Promise<Attempt[] | Diagnostic> {
    const { timeout: seconds = usualTimeout(weightOf(weighed)), irDirectory } = this.options;
    const kernels = weighed.map(({ name }) => name);
    const batches = await this.lowerers.lend((worker) =>
      this.cores.lend(() => worker.run({ module, kernels, targets }, seconds * targets.length)),
    );
    if ("code" in batches) return batches;
    return Promise.all(
      batches.map(async (batch, index) => {
        if (batch.kernels.length === 0) return { kernels: [], failures: batch.failures };
        const target = targets[index] as Target;
        const irSha256 = sha256(batch.ir);
        const name = `${module.key.slice(0, 12)}-${sha256(kernels.join("\n")).slice(0, 8)}-${target.name}.ll`;
        const irFile = irDirectory === undefined ? undefined : join(irDirectory, name);
        const attempt = await this.compile(
          { batch, target, irFile, known: recall?.(batch, target, irSha256) },
          seconds,
        );
        return "code" in attempt ? attempt : { ...attempt, irSha256 };
      }),
    );
  }

  private get workers(): readonly (LoweringWorker | LlvmWorker)[] {
    return [...this.lowerers.all, ...this.compilers.all];
  }

  private compile(request: LlvmRequest, seconds: number): Promise<Attempt> {
    return this.compilers.lend((worker) => this.cores.lend(() => worker.run(request, seconds)));
  }
}

function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

/** Two minutes, and five more for each megabyte of PTX: far above honest work, even on a busy machine. */
function usualTimeout(weight: number): number {
  return 120 + (300 * weight) / 1e6;
}
