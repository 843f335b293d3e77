// Decides which store each module goes to, and finds out what that store already holds of it.
import { resolve } from "node:path";
import type { Target } from "../amdgpu-backend/targets.js";
import { InputError } from "../scanner/index.js";
import { userCache } from "../store/cache.js";
import { compilerVersion } from "../store/compiler-version.js";
import { type Coverage, coverageOf } from "../store/coverage.js";
import { type Manifest, manifestOf, type ModuleFiles } from "../store/manifest.js";
import { type Condition, Store, type StoredPart, StoreError } from "../store/store.js";
import type { Diagnostic } from "../support/diagnostic.js";
import { UsageError } from "../support/errors.js";
import type { Inventory } from "./inventory.js";
import type { StoreOptions } from "./options.js";
import type { Problem } from "./report.js";
import { eachStep } from "./steps.js";
import { locate, locatorOf, type Unit, type UnitOccurrence } from "./units.js";
import type { WorkerPool } from "./workers/pool.js";

/** One module in one store, for one target. */
export interface TargetEntry {
  readonly store: Store;
  readonly target: Target;
  /** The stored parts, as they were when the run began. */
  readonly parts: readonly StoredPart[];
  /** The verdict on each kernel so far. It grows as kernels are compiled. */
  readonly coverage: Coverage;
  /** The kernels that this run has stored, whether as code or as failures. */
  readonly written: Set<string>;
}

/** One module in one store. */
export interface ModuleEntry {
  readonly store: Store;
  readonly occurrences: readonly [UnitOccurrence, ...UnitOccurrence[]];
  /** The condition of the stored manifest, after this run has written it, if it does. */
  readonly condition: Condition;
  readonly targetEntries: readonly TargetEntry[];
}

/** A unit, with its manifest and an entry for each store that it belongs in. */
export interface PlacedModule {
  readonly unit: Unit;
  readonly manifest: Manifest;
  readonly entries: readonly ModuleEntry[];
}

interface InspectedEntry extends ModuleEntry {
  readonly manifest?: Manifest;
}

/** The store that the options name, if they name one. */
export function namedStore({ out, cache }: StoreOptions): Store | undefined {
  if (out !== undefined && cache) throw new UsageError("give either a store or the cache, not both");
  if (out === "") throw new UsageError("the store's path is empty");
  if (cache) return userCache();
  return out === undefined ? undefined : Store.at(out);
}

/** With a pool to read them, each store is given a current manifest for each of its modules. Else nothing is written. */
export async function placeModules(
  inventory: Inventory,
  targets: readonly Target[],
  options: StoreOptions,
  pool?: WorkerPool,
): Promise<PlacedModule[]> {
  const named = namedStore(options);
  const cache = userCache();
  const readOnly = new Set<string>();

  /** The folder's own store, unless it is both read-only and incomplete: then the user's cache. */
  function storeFor(key: string, root: string): Store {
    const own = Store.beside(root);
    if (own.canWrite(key) || isUsableAsItIs(own, key, targets)) return own;
    if (!readOnly.has(own.path)) {
      options.onProgress?.({ type: "note", message: `cannot write ${own.path}, so using the cache ${cache.path}` });
    }
    readOnly.add(own.path);
    return cache;
  }

  function inspect({ key, occurrences }: Unit): InspectedEntry[] {
    const byStore = new Map<string, { store: Store; occurrences: [UnitOccurrence, ...UnitOccurrence[]] }>();
    for (const occurrence of occurrences) {
      const store = named ?? storeFor(key, occurrence.root);
      const known = byStore.get(resolve(store.path));
      if (known) known.occurrences.push(occurrence);
      else byStore.set(resolve(store.path), { store, occurrences: [occurrence] });
    }
    return [...byStore.values()].map(({ store, occurrences }) => ({
      store,
      occurrences,
      ...store.readManifest(key),
      targetEntries: targets.map((target) => readTargetEntry(store, key, target)),
    }));
  }

  async function place(unit: Unit): Promise<PlacedModule | Problem> {
    const entries = inspect(unit);
    const lacking = entries.filter(({ condition }) => condition !== "current");
    const stored = entries.find(({ condition }) => condition === "current")?.manifest;
    if (stored && !options.strict && (lacking.length === 0 || !pool)) return { unit, manifest: stored, entries };
    const files = await describeUnit(unit, options.strict, pool);
    if ("code" in files) return files;
    const manifest = manifestOf(files);
    if (!pool) return { unit, manifest, entries };
    // A strict verdict is for this run alone.
    if (!options.strict || !manifest.error) for (const { store } of lacking) store.writeModule(unit.key, files);
    return { unit, manifest, entries: entries.map((entry) => ({ ...entry, condition: "current" })) };
  }

  const outcomes = new Map<Unit, PlacedModule | Problem>();
  const step = async (unit: Unit): Promise<unknown> => outcomes.set(unit, await place(unit));
  await eachStep("read", inventory.units, options, step, pool?.jobsInFlight);
  const placed: PlacedModule[] = [];
  for (const outcome of inventory.units.flatMap((unit) => outcomes.get(unit) ?? [])) {
    if ("code" in outcome) inventory.problems.push(outcome);
    else placed.push(outcome);
  }
  const stores = new Map(placed.flatMap(({ entries }) => entries.map(({ store }) => [store.path, store])));
  for (const { path } of [...stores.values()].filter((store) => store.isOpenToOthers())) {
    const message = `other users can write ${path}, so your programs will ignore it; mend that, or use --cache`;
    options.onProgress?.({ type: "note", message });
  }
  return placed;
}

async function describeUnit(unit: Unit, isStrict = false, pool?: WorkerPool): Promise<ModuleFiles | Problem> {
  const [module, scrutiny] = [locatorOf(unit), isStrict ? "strict" : "outline"] as const;
  try {
    // A check that finds every manifest never loads the parser.
    const files: ModuleFiles | Diagnostic = pool
      ? await pool.describe(module, scrutiny)
      : (await import("./outline.js")).describe({ module, scrutiny, compiler: compilerVersion() });
    return "code" in files ? locate(files, unit.occurrences[0]) : files;
  } catch (error) {
    if (error instanceof InputError) return error.problem;
    throw error;
  }
}

function readTargetEntry(store: Store, key: string, target: Target): TargetEntry {
  const parts = store.readParts(key, target.name);
  return { store, target, parts, coverage: coverageOf(parts), written: new Set() };
}

function isUsableAsItIs(store: Store, key: string, targets: readonly Target[]): boolean {
  try {
    return !store.isOpenToOthers() && isComplete(store, key, targets);
  } catch (error) {
    // Another user's store may not even be readable.
    if (error instanceof StoreError) return false;
    throw error;
  }
}

function isComplete(store: Store, key: string, targets: readonly Target[]): boolean {
  const { condition, manifest } = store.readManifest(key);
  if (condition !== "current" || !manifest) return false;
  if (manifest.error) return true;
  return targets.every((target) => {
    const { coverage } = readTargetEntry(store, key, target);
    return manifest.kernels.every(({ name }) => coverage.get(name)?.provisional === false);
  });
}
