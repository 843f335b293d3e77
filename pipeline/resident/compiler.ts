// What the resident compiler does for a request: it compiles, caches the result, and hands it back as files.
import { LRUCache } from "lru-cache";
import type { Target } from "../../amdgpu-backend/targets.js";
import { manifestOf, type ModuleFiles, type WeightedKernel } from "../../store/manifest.js";
import { RunTimeCache } from "../../store/run-time-cache.js";
import { partFiles } from "../../store/store.js";
import { at } from "../../support/collections.js";
import { isTransient, PtxError } from "../../support/diagnostic.js";
import { UsageError } from "../../support/errors.js";
import { namedTarget } from "../gpus.js";
import { buildsOf } from "../workers/batches.js";
import { backgroundJobs, defaultJobs } from "../workers/capacity.js";
import { WorkerPool } from "../workers/pool.js";
import type { Scrutiny } from "../workers/protocol.js";
import { type Description, type HandedModule, readHandedModule } from "./handed-module.js";
import { ReadAhead } from "./read-ahead.js";

/** Of fatbins, which are mostly compressed. The shim sends a module again once it is dropped. */
const HELD_BYTES = 128 << 20;
/** About twice what a kernel usually takes, for each byte of its weight and in any case. */
const [PATIENCE_MS_PER_BYTE, LEAST_PATIENCE_MS] = [0.01, 100];

export class ResidentCompiler {
  private readonly pool = new WorkerPool({ cores: defaultJobs() });
  private readonly backgroundCores = backgroundJobs();
  private readonly background = new WorkerPool({ cores: Math.max(1, this.backgroundCores), isBackground: true });
  private readonly readAhead = new ReadAhead<ModuleFiles>(this.backgroundCores);
  private readonly modules = new LRUCache<string, HandedModule>({ max: 4096, maxSize: HELD_BYTES });
  /** Several threads may ask for one kernel at once. */
  private readonly inProgress = new Map<string, Promise<ModuleFiles>>();
  private readonly cache: RunTimeCache;

  constructor(note: (message: string) => void) {
    // Nearly every program that asks for a manifest goes on to ask for a kernel.
    this.pool.prestart(1);
    this.cache = new RunTimeCache(note);
  }

  get isReadingAhead(): boolean {
    return this.readAhead.isBusy;
  }

  /** Undefined if the module is neither held nor given. */
  findModule(key: string, fatbins: Buffer | undefined): HandedModule | undefined {
    if (!this.modules.has(key) && fatbins?.length) {
      this.modules.set(key, readHandedModule(key, fatbins), { size: Math.min(fatbins.length, HELD_BYTES) });
    }
    return this.modules.get(key);
  }

  async manifest(module: HandedModule, isStrict: boolean): Promise<ModuleFiles> {
    module.description = this.describe(module, isStrict ? "strict" : "small-bodies");
    const { files } = await module.description;
    // No file holds PTX that was made at run time, so only this copy lets it be compiled again ahead of time.
    if (isStrict && module.locator.inputs.length === 1) this.cache.keepSource(module.locator.key, module.fatbins);
    return files;
  }

  /** `ahead` are the kernels of the module that will probably be wanted next. */
  async kernel(module: HandedModule, targetName: string, name: string, ahead: readonly string[]): Promise<ModuleFiles> {
    const target = namedTarget(targetName);
    const { builds } = await (module.description ??= this.describe(module, "outline"));
    const kernel = builds.get(name);
    if (!kernel) throw new UsageError(`the module has no kernel ${name}`);
    const idOf = (each: WeightedKernel): string => `${module.locator.key} ${target.name} ${each.name}`;

    const id = idOf(kernel);
    const now = (): Promise<ModuleFiles> => this.compile(this.pool, module, kernel, target);
    const patience = LEAST_PATIENCE_MS + PATIENCE_MS_PER_BYTE * kernel.weight;
    const files = this.inProgress.get(id) ?? this.readAhead.take(id, patience, now);
    this.inProgress.set(id, files);
    for (const next of ahead.flatMap((each) => builds.get(each) ?? [])) {
      if (this.inProgress.has(idOf(next))) continue;
      this.readAhead.add(idOf(next), () => this.compile(this.background, module, next, target));
    }
    return files.finally(() => this.inProgress.delete(id));
  }

  async stop(): Promise<void> {
    await Promise.all([this.pool.stop(), this.background.stop()]);
  }

  private async describe(module: HandedModule, scrutiny: Scrutiny): Promise<Description> {
    const files = await this.pool.describe(module.locator, scrutiny);
    if ("code" in files) {
      module.description = undefined;
      throw new PtxError(files);
    }
    this.cache.writeModule(module.locator.key, files, scrutiny !== "outline");
    return { files, builds: new Map(buildsOf(manifestOf(files).kernels).map((build) => [build.name, build])) };
  }

  private async compile(
    pool: WorkerPool,
    module: HandedModule,
    kernel: WeightedKernel,
    target: Target,
  ): Promise<ModuleFiles> {
    const { key } = module.locator;
    // Another process may have compiled it since the shim looked.
    const cached = this.cache.readKernel(key, target.name, kernel.name);
    if (cached) return cached;
    const batch = at(await pool.compile(module.locator, [kernel], [target]), 0);
    const mishap = batch.failures.find(({ diagnostic }) => isTransient(diagnostic));
    // A starved worker runs out of time through no fault of the kernel's.
    if (mishap && pool === this.background) throw new PtxError(mishap.diagnostic);
    const files = partFiles(batch);
    this.cache.writePart(key, target.name, files);
    return files;
  }
}
