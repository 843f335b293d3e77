// Decides which store each module goes to, and finds out what that store already holds of it.
import { resolve } from "node:path";
import type { Target } from "../amdgpu-backend/targets.js";
import { userCache } from "../store/cache.js";
import { compilerVersion } from "../store/compiler-version.js";
import { type Coverage, coverageOf } from "../store/coverage.js";
import { encodeModule, type Manifest } from "../store/manifest.js";
import { type Condition, Store, type StoredPart, StoreError } from "../store/store.js";
import { UsageError } from "../support/errors.js";
import { type Inventory, orProblem } from "./inventory.js";
import type { StoreOptions } from "./options.js";
import { eachStep } from "./steps.js";
import { locatorOf, type Unit, type UnitOccurrence } from "./units.js";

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

/** With `write`, each store is given a current manifest for each of its modules. */
export async function placeModules(
  inventory: Inventory,
  targets: readonly Target[],
  write: boolean,
  options: StoreOptions,
  onNewModule?: () => void,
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

  async function place(unit: Unit): Promise<PlacedModule | undefined> {
    const entries = inspect(unit);
    const lacking = entries.filter(({ condition }) => condition !== "current");
    const stored = entries.find(({ condition }) => condition === "current")?.manifest;
    if (stored && (lacking.length === 0 || !write)) return { unit, manifest: stored, entries };
    onNewModule?.();
    // A run that finds every manifest never loads the parser.
    const { describe } = await import("./outline.js");
    const described = orProblem(inventory.problems, () => describe(locatorOf(unit), options.strict));
    if (!described) return undefined;
    const { files, manifest } = encodeModule(compilerVersion(), ...described);
    if (!write) return { unit, manifest, entries };
    for (const { store } of lacking) store.writeModule(unit.key, files);
    return { unit, manifest, entries: entries.map((entry) => ({ ...entry, condition: "current" })) };
  }

  const placed: PlacedModule[] = [];
  await eachStep("read", inventory.units, options, async (unit) => {
    const module = await place(unit);
    if (module) placed.push(module);
  });
  const stores = new Map(placed.flatMap(({ entries }) => entries.map(({ store }) => [store.path, store])));
  for (const { path } of [...stores.values()].filter((store) => store.isOpenToOthers())) {
    const message = `other users can write ${path}, so your programs will ignore it; mend that, or use --cache`;
    options.onProgress?.({ type: "note", message });
  }
  return placed;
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
