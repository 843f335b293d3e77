// Which store a module goes to: one that this user's programs will take it from.
import { resolve } from "node:path";
import { userCache } from "../store/cache.js";
import { coverageOf } from "../store/coverage.js";
import { Store, StoreError } from "../store/store.js";
import { type Trust, trustOf } from "../store/trust.js";
import { UsageError } from "../support/errors.js";
import { shellLine } from "../support/platform.js";
import type { CheckOptions, StoreOptions } from "./options.js";
import type { Problem } from "./report.js";
import { variantsOf } from "./variants.js";

export interface ChosenStore {
  readonly store: Store;
  /** Which of its files count. */
  readonly trust?: Trust;
  /** Root keeps it up to date for the user who owns it. Root's own programs ignore it, and so does the report. */
  readonly isForOwner?: boolean;
}

/** The store that the options name, if they name one. */
export function namedStore({ out, cache }: StoreOptions): Store | undefined {
  if (out !== undefined && cache) throw new UsageError("give either a store or the cache, not both");
  if (out === "") throw new UsageError("the store's path is empty");
  if (cache) return userCache();
  return out === undefined ? undefined : Store.at(out);
}

export class StoreChoice {
  /** One for each store that the shim ignores, and for which no other can stand in. */
  readonly problems = new Map<string, Problem>();
  private readonly named: Store | undefined;
  private readonly trust = trustOf();
  private readonly created = new Set<string>();
  private readonly passedOver = new Set<string>();

  constructor(
    private readonly targets: readonly string[],
    private readonly options: CheckOptions,
    private readonly isWriting: boolean,
  ) {
    this.named = namedStore(options);
  }

  /** The folder's own store if that will do, and otherwise the user's cache. */
  storesFor(key: string, root: string): ChosenStore[] {
    if (this.named) return [this.lastResort(this.named, key)];
    const own = Store.beside(root);
    const canWrite = own.canWrite(key);
    if (canWrite ? this.isTrusted(own, key) : this.isUsableAsItIs(own, key)) return [{ store: own, trust: this.trust }];
    const cache = userCache();
    if (!this.passedOver.has(own.path)) {
      const cause = canWrite
        ? `your programs ignore ${own.path}, which another user can write`
        : `cannot write ${own.path}`;
      this.options.onProgress?.({ type: "note", message: `${cause}, so using the cache ${cache.path}` });
    }
    this.passedOver.add(own.path);
    return [this.lastResort(cache, key), ...(canWrite ? this.forOwner(own, key) : [])];
  }

  private lastResort(store: Store, key: string): ChosenStore {
    if (this.isTrusted(store, key)) return { store, trust: this.trust };
    const path = shellLine([resolve(store.path)]);
    this.problems.set(store.path, {
      code: "untrusted-store",
      file: store.path,
      message: "another user can write this store, so your programs will ignore it",
      remedy: `use another, or if you trust it, run: chown -R "$(id -u)" ${path} && chmod -R go-w ${path}`,
    });
    return { store };
  }

  private forOwner(store: Store, key: string): ChosenStore[] {
    if (!this.isWriting || process.geteuid?.() !== 0) return [];
    const directories = store.directoriesOf(key, this.targets);
    const trust = trustOf(directories.find(({ uid }) => uid !== 0)?.uid);
    return directories.every(trust) ? [{ store, trust, isForOwner: true }] : [];
  }

  private isTrusted(store: Store, key: string): boolean {
    if (this.isWriting && !this.created.has(store.path) && store.canWrite(key)) {
      store.create();
      this.created.add(store.path);
    }
    return store.directoriesOf(key, this.targets).every(this.trust);
  }

  private isUsableAsItIs(store: Store, key: string): boolean {
    try {
      return this.isTrusted(store, key) && this.isComplete(store, key);
    } catch (error) {
      // Another user's store may not even be readable.
      if (error instanceof StoreError) return false;
      throw error;
    }
  }

  private isComplete(store: Store, key: string): boolean {
    const { condition, manifest } = store.readManifest(key, this.trust);
    if (condition !== "current" || !manifest) return false;
    if (manifest.error) return true;
    return this.targets.every((target) => {
      const coverage = coverageOf(store.readParts(key, target, this.trust));
      const names = manifest.kernels.map(({ name }) => name);
      const variants = this.options.allVariants ? names.flatMap((name) => variantsOf(coverage, name)) : [];
      return [...names, ...variants].every((name) => coverage.get(name)?.provisional === false);
    });
  }
}
