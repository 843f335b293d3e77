// A set of worker processes, each started when it is first needed. A batch goes to a lowering worker, and then each of
// its kernels to an LLVM worker for each target.
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import type { CompiledBatch, Relocatable } from "../../amdgpu-backend/llvm/interface.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import { compilerVersion } from "../../store/compiler-version.js";
import type { ModuleFiles, WeightedKernel } from "../../store/manifest.js";
import { type Diagnostic, isTransient } from "../../support/diagnostic.js";
import { sha256 } from "../../support/sha256.js";
import { weightOf } from "./batches.js";
import { compileBatch, type ObjectCacheLookup, type Stages } from "./compile-batch.js";
import {
  type DescribeRequest,
  type HashedBatch,
  type HashedModule,
  type LlvmRequest,
  type LoweringRequest,
  type ModuleLocator,
  NOT_HELD,
  type Scrutiny,
} from "./protocol.js";
import { ResourcePool } from "./resource-pool.js";
import { type LlvmWorker, llvmWorker, type LoweringWorker, loweringWorker, type WorkerOptions } from "./tuning.js";

export interface PoolOptions extends WorkerOptions {
  /** Seconds for lowering a batch or compiling a kernel, for one target. By default it grows with the batch. */
  readonly timeout?: number;
  /** Where to write each kernel's LLVM IR. */
  readonly irDirectory?: string;
}

/** Lowering is a tenth to a quarter of the work, and V8 takes seconds to compile that code in each new process. */
const CORES_PER_LOWERER = 3;
const DESCRIBE_SECONDS = 1800;
/** The objects of this much IR are kept, for kernels that recur. They are a tenth of its size. */
const REMEMBERED_IR_BYTES = 1 << 30;

export class WorkerPool {
  private readonly lowerers: ResourcePool<LoweringWorker>;
  private readonly compilers: ResourcePool<LlvmWorker>;
  /** There are more workers than cores, so a worker is busy only while it holds one of these. */
  private readonly cores: ResourcePool<number>;
  /** By a module's key, the worker that read it last. */
  private readonly holders = new LRUCache<string, LoweringWorker>({ max: 4096 });
  /** By target and IR. */
  private readonly objects = new LRUCache<string, Promise<Relocatable | Diagnostic>>({ maxSize: REMEMBERED_IR_BYTES });

  constructor(private readonly options: PoolOptions) {
    const { cores } = options;
    this.lowerers = new ResourcePool(Math.ceil(cores / CORES_PER_LOWERER), () => loweringWorker(options));
    this.compilers = new ResourcePool(cores, () => llvmWorker(options));
    this.cores = new ResourcePool(cores, (index) => index);
  }

  /** Enough are lowered ahead that a core which comes free finds a kernel ready for LLVM. */
  get jobsInFlight(): number {
    return this.cores.all.length + 2 * this.lowerers.all.length;
  }

  /** Starts a lowering worker and some LLVM workers now, so that they are ready when they are needed. */
  prestart(compilers: number): void {
    for (const worker of [...this.lowerers.all.slice(0, 1), ...this.compilers.all.slice(0, compilers)])
      worker.prestart();
  }

  /** Throws `InputError` if the module can no longer be read. */
  describe(module: ModuleLocator, scrutiny: Scrutiny): Promise<ModuleFiles | Diagnostic> {
    const request = { module, scrutiny, compiler: compilerVersion() };
    return this.runLowerer(request, DESCRIBE_SECONDS) as Promise<ModuleFiles | Diagnostic>;
  }

  /** Gives a batch for each target. Throws `InputError` if the module can no longer be read. */
  compile(
    module: ModuleLocator,
    kernels: readonly WeightedKernel[],
    targets: readonly Target[],
    findObject?: ObjectCacheLookup,
  ): Promise<CompiledBatch[]> {
    const { timeout: seconds = defaultTimeout(weightOf(kernels)) } = this.options;
    const stages: Stages = {
      lower: (some, wanted) => {
        const request = { module, kernels: some.map(({ name }) => name), targets: wanted };
        return this.runLowerer(request, seconds * wanted.length) as Promise<HashedBatch[] | Diagnostic>;
      },
      generate: (lowered, target) => this.generate(module, lowered, target, seconds),
      findObject,
    };
    return compileBatch(stages, kernels, targets);
  }

  /** Ends the workers for good. What is in progress rejects. */
  async stop(): Promise<void> {
    await Promise.all([...this.lowerers.all, ...this.compilers.all].map((worker) => worker.stop()));
  }

  /** A module may come with all its bytes, so a worker that may hold it already is first given only its key. */
  private runLowerer(request: DescribeRequest | LoweringRequest, seconds: number): Promise<unknown> {
    const { key } = request.module;
    const ask = async (worker: LoweringWorker): Promise<unknown> => {
      const mayHold = this.holders.get(key) === worker && "kernels" in request;
      this.holders.set(key, worker);
      const answer = mayHold ? await worker.run({ ...request, module: { key, inputs: [] } }, seconds) : NOT_HELD;
      return "code" in answer && answer.code === NOT_HELD.code ? worker.run(request, seconds) : answer;
    };
    return this.lowerers.lend((worker) => this.cores.lend(() => ask(worker)), this.holders.get(key));
  }

  /** Kernels with the same IR are compiled once, whatever their names and modules. */
  private async generate(
    { key }: ModuleLocator,
    { kernel, ir, irSha256 }: HashedModule,
    target: Target,
    seconds: number,
  ): Promise<Relocatable | Diagnostic> {
    const { irDirectory } = this.options;
    if (irDirectory !== undefined) {
      const file = join(irDirectory, `${key.slice(0, 12)}-${sha256(kernel.name).slice(0, 8)}-${target.name}.ll`);
      return this.runLlvm({ ir, target, emit: { file, kernel: kernel.name } }, seconds);
    }
    const id = `${target.name} ${irSha256}`;
    const pending = this.objects.get(id) ?? this.runLlvm({ ir, target }, seconds);
    this.objects.set(id, pending, { size: ir.length });
    const object = await pending;
    if ("code" in object && isTransient(object)) this.objects.delete(id);
    return object;
  }

  private runLlvm(request: LlvmRequest, seconds: number): Promise<Relocatable | Diagnostic> {
    return this.compilers.lend((worker) => this.cores.lend(() => worker.run(request, seconds)));
  }
}

/** Two minutes, and five more for each megabyte of PTX: far more than a sound compile takes, even on a busy machine. */
function defaultTimeout(weight: number): number {
  return 120 + (300 * weight) / 1e6;
}
