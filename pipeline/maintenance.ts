// Shows, prunes and removes stores. Only what we write is removed, so naming a wrong directory is harmless.
import { existsSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { findFiles } from "../scanner/index.js";
import { type Condition, Store, STORE_NAME } from "../store/store.js";
import { UsageError } from "../support/errors.js";
import { CachedApplication } from "./cached-application.js";
import { namedTarget } from "./gpus.js";
import { takeInventory } from "./inventory.js";
import type { StoreOptions } from "./options.js";
import { behindLinks } from "./out-of-reach.js";
import { type Problem, SCHEMA_VERSION } from "./report.js";
import { namedStore } from "./store-choice.js";

export interface StoredTarget {
  readonly target: string;
  /** Kernels that can be loaded. */
  readonly kernels: number;
  /** Those of them that only another version of the compiler has built. */
  readonly stale: number;
  readonly failed: number;
  readonly damagedParts: number;
}

export interface StoredModule {
  readonly key: string;
  readonly bytes: number;
  /** The condition of its manifest. */
  readonly condition: Condition;
  readonly compiler?: string;
  readonly kernels: readonly string[];
  readonly targets: readonly StoredTarget[];
}

export interface StoreContents {
  readonly path: string;
  readonly bytes: number;
  readonly modules: readonly StoredModule[];
}

export interface StoreReport {
  readonly schemaVersion: typeof SCHEMA_VERSION;
  readonly ok: boolean;
  readonly stores: readonly StoreContents[];
}

export interface Removal {
  readonly store: string;
  readonly modules: number;
  readonly bytes: number;
}

/** A module that is kept loses its unwanted targets, while one that is ignored is not the application's to change. */
type Fate = "remove" | "keep" | "ignore";

export interface RemovalReport {
  readonly schemaVersion: typeof SCHEMA_VERSION;
  readonly ok: boolean;
  readonly removed: readonly Removal[];
  /** If there are any, nothing was removed. */
  readonly problems: readonly Problem[];
}

export interface PruneOptions extends StoreOptions {
  /** Also remove the code for every target but these. */
  readonly targets?: readonly string[];
}

export function showStore(paths: readonly string[], options: StoreOptions = {}): StoreReport {
  const stores = storesOf(paths, options).map(({ store }) => {
    const modules = store.keys().map((key) => storedModule(store, key));
    return { path: store.path, bytes: modules.reduce((sum, { bytes }) => sum + bytes, 0), modules };
  });
  return { schemaVersion: SCHEMA_VERSION, ok: true, stores };
}

/** From the user's cache, `paths` remove only their own modules. */
export function removeStore(paths: readonly string[], options: StoreOptions = {}): RemovalReport {
  const removed = storesOf(paths, options).map(({ store }) => {
    const isAll = !options.cache || paths.length === 0;
    const own = isAll ? undefined : new CachedApplication(store, paths, options);
    const held = own?.heldKeys();
    const result = removeFrom(store, (key) => (!own || own.release(key, held?.has(key)) ? "remove" : "ignore"));
    if (isAll) store.removeIfEmpty();
    return result;
  });
  return { schemaVersion: SCHEMA_VERSION, ok: true, removed, problems: [] };
}

/** Removes what no file under `paths` needs. From a directory's own store, also keeps what its other files need. */
export async function pruneStore(paths: readonly string[], options: PruneOptions = {}): Promise<RemovalReport> {
  const targets = options.targets?.map((name) => namedTarget(name).name);
  const needs = new Map<Store, Set<string>>();
  const problems: Problem[] = [];
  for (const { store, root } of storesOf(paths, options)) {
    const inventory = await takeInventory(root === undefined ? paths : [root, ...paths], options);
    const keys = inventory.modules.flatMap(({ key, bodyKey = key }) => [key, bodyKey]);
    needs.set(store, new Set([...keys, ...inventory.units.map(({ key }) => key)]));
    problems.push(...inventory.problems);
    // Only a store that was named can hold what lies behind links, with no record of whose it is.
    if (options.out !== undefined) problems.push(...(await behindLinks(inventory, options)));
  }
  options.signal?.throwIfAborted();
  const prune = ([store, needed]: [Store, ReadonlySet<string>]): Removal => {
    const own = options.cache ? new CachedApplication(store, paths, options) : undefined;
    const fateOf = (key: string): Fate => {
      if (needed.has(key) || isLinkOf(store, key, needed)) return own?.shares(key) ? "ignore" : "keep";
      return !own || own.release(key) ? "remove" : "ignore";
    };
    return removeFrom(store, fateOf, targets);
  };
  // There is no telling which modules an unreadable file needs, so then all are kept.
  const removed = problems.length > 0 ? [] : [...needs].map(prune);
  return { schemaVersion: SCHEMA_VERSION, ok: problems.length === 0, removed, problems };
}

/** A program may link any of its modules as it runs, which no scan can tell. */
function isLinkOf(store: Store, key: string, modules: ReadonlySet<string>): boolean {
  const inputs = store.readManifest(key).manifest?.linkInputs ?? [];
  return inputs.length > 0 && inputs.every((input) => modules.has(input.key));
}

function removeFrom(store: Store, fateOf: (key: string) => Fate, targets?: readonly string[]): Removal {
  let modules = 0;
  let bytes = 0;
  for (const key of store.keys()) {
    const before = store.sizeOf(key);
    const fate = fateOf(key);
    if (fate === "remove") {
      store.removeModule(key);
      modules++;
    } else if (fate === "keep") {
      store.removeTemporaries([key]);
      for (const target of store.targets(key)) {
        if (targets?.length && !targets.includes(target)) store.removeTarget(key, target);
        else store.removeTemporaries([key, target]);
      }
    }
    bytes += before - store.sizeOf(key);
  }
  return { store: store.path, modules, bytes };
}

function storesOf(paths: readonly string[], options: StoreOptions): { store: Store; root?: string }[] {
  const named = namedStore(options);
  if (named) {
    // A misspelt path must not widen what is removed.
    for (const path of paths) rootsOf(path, options);
    return [{ store: named }];
  }
  if (paths.length === 0) throw new UsageError("name the application, or its store with --out or --cache");
  const roots = new Map(paths.flatMap((path) => rootsOf(path, options)).map((root) => [resolve(root), root]));
  return [...roots.values()].map((root) => ({ store: Store.beside(root), root }));
}

/** The directories whose stores a path means. A directory counts even if it is empty, and `DIR/.zluda` means `DIR`. */
function rootsOf(path: string, { followLinks }: StoreOptions): string[] {
  if (existsSync(path) && statSync(path).isDirectory())
    return [basename(resolve(path)) === STORE_NAME ? join(path, "..") : path];
  const { files, problems } = findFiles([path], { followLinks });
  if (files.length === 0) throw new UsageError(`${path}: ${problems[0]?.message ?? "it matches no file"}`);
  return files.map(({ root }) => root);
}

function storedModule(store: Store, key: string): StoredModule {
  const { condition, manifest } = store.readManifest(key);
  return {
    key,
    bytes: store.sizeOf(key),
    condition,
    compiler: manifest?.compiler,
    kernels: manifest?.kernels.map(({ name }) => name) ?? [],
    targets: store.targets(key).map((target) => storedTarget(store, key, target)),
  };
}

function storedTarget(store: Store, key: string, target: string): StoredTarget {
  const parts = store.readParts(key, target);
  const whole = parts.filter(({ condition }) => condition !== "damaged");
  const kernelsOf = (some: typeof parts): Set<string> =>
    new Set(some.flatMap(({ index }) => index?.kernels.map(({ name }) => name) ?? []));
  const ready = kernelsOf(whole);
  const failed = whole.flatMap(({ index }) => index?.failures.map(({ kernel }) => kernel) ?? []);
  return {
    target,
    kernels: ready.size,
    stale: ready.size - kernelsOf(whole.filter(({ condition }) => condition === "current")).size,
    failed: new Set(failed.filter((name) => !ready.has(name))).size,
    damagedParts: parts.length - whole.length,
  };
}
