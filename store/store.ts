// One store on disk. Any number of processes may read and write it at once, with no lock: see docs/store-format.md.
import fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { CompiledBatch } from "../amdgpu-backend/llvm/interface.js";
import { systemPath } from "../support/file-names.js";
import { IS_WINDOWS } from "../support/platform.js";
import { compilerVersion } from "./compiler-version.js";
import { Directory, errorCode, isTemporary, isWritable, makeDirectories } from "./directory.js";
import { decodeManifest, MANIFEST, type Manifest, type ModuleFiles } from "./manifest.js";
import { isDataFile, isKey, isModuleFile, isPartFile, isTarget } from "./names.js";
import { decodeIndex, encodeIndex, INDEX_SUFFIX, OBJECT_SUFFIX, type PartIndex, partName } from "./part.js";
import { type Trust, trustOf } from "./trust.js";

export const STORE_NAME = ".zluda";

/** `stale` is whole, but written by another version of the compiler. `untrusted` is whole, but the shim ignores it. */
export type Condition = "current" | "stale" | "untrusted" | "damaged" | "missing";

export interface StoredManifest {
  readonly condition: Condition;
  readonly manifest?: Manifest;
}

export interface StoredPart {
  readonly name: string;
  readonly condition: Exclude<Condition, "missing">;
  /** Absent if the index itself is damaged. */
  readonly index?: PartIndex;
}

/** The store cannot be read or written; the message says why. */
export class StoreError extends Error {}

const WRITE_TRIES = 20;
const TRUST_ALL: Trust = () => true;

const REMEDIES: Readonly<Record<string, string>> = {
  ENOSPC: "Free some space and run again: what is stored so far is kept.",
  EBUSY: "Close the program that holds its files, and run again: what is stored so far is kept.",
  EDQUOT: "Free some space and run again: what is stored so far is kept.",
};

export class Store {
  private constructor(
    readonly path: string,
    private readonly chosenByUser: boolean,
  ) {}

  /** The store of a scanned directory. Whoever made that directory may have planted a link, so none is followed. */
  static beside(directory: string): Store {
    return new Store(join(directory, STORE_NAME), false);
  }

  /** A store that the user named, perhaps through a link. */
  static at(path: string): Store {
    return new Store(path, true);
  }

  canWrite(key: string): boolean {
    let path = resolve(this.path, key);
    while (!fs.existsSync(systemPath(path)) && path !== dirname(path)) path = dirname(path);
    return isWritable(path);
  }

  /** Makes its directory, since only then does it show what owner and permissions the file system gives to that. */
  create(): void {
    this.change([], (root) => {
      if (!trustOf()(root.ownStat())) root.claimIfEmpty();
    });
  }

  /** The status of each directory that the shim passes on its way to a module's code, as far as they exist. */
  directoriesOf(key: string, targets: readonly string[]): fs.Stats[] {
    const statusOf = (names: readonly string[]): fs.Stats | undefined =>
      this.withDirectory(names, (directory) => directory.ownStat());
    return [[], [key], ...targets.map((target) => [key, target])].flatMap((names) => statusOf(names) ?? []);
  }

  keys(): string[] {
    return this.withDirectory([], (root) => root.list().filter((name) => isKey(name) && holdsModule(root, name))) ?? [];
  }

  targets(key: string): string[] {
    return (
      this.withDirectory([key], (module) =>
        module.list().filter((name) => isTarget(name) && module.stat(name)?.isDirectory()),
      ) ?? []
    );
  }

  sizeOf(key: string): number {
    return this.withDirectory([], (root) => root.size(key)) ?? 0;
  }

  readManifest(key: string, trust = TRUST_ALL): StoredManifest {
    const stored = this.withDirectory([key], (module): StoredManifest => {
      const file = module.readWithStatus(MANIFEST);
      if (!file) return { condition: "missing" };
      const manifest = decodeManifest(file.bytes);
      const data = manifest?.dataFiles.map(({ name, sha256 }) =>
        /[/\\:]/.test(name) ? undefined : module.verify(name, sha256),
      );
      if (!manifest || !data?.every((stats) => stats !== undefined)) return { condition: "damaged" };
      return { condition: [file.stats, ...data].every(trust) ? ageOf(manifest) : "untrusted", manifest };
    });
    return stored ?? { condition: "missing" };
  }

  readParts(key: string, target: string, trust = TRUST_ALL): StoredPart[] {
    const parts = this.withDirectory([key, target], (directory) =>
      directory
        .list()
        .filter((file) => file.endsWith(INDEX_SUFFIX))
        .map((file) => readPart(directory, file.slice(0, -INDEX_SUFFIX.length), trust)),
    );
    return parts ?? [];
  }

  writeModule(key: string, files: ModuleFiles): void {
    this.change([key], (module) => {
      for (const [name, bytes] of files) module.write(name, bytes);
      for (const name of module.list()) if (isDataFile(name) && !files.has(name)) module.remove(name);
    });
  }

  writePart(key: string, target: string, batch: CompiledBatch): void {
    const name = partName(compilerVersion(), batch);
    if (!batch.object) this.withDirectory([key, target], (directory) => directory.remove(name + OBJECT_SUFFIX));
    this.writeFiles([key, target], partFiles(batch));
  }

  /** Into the directory at `names` under the store. */
  writeFiles(names: readonly string[], files: ModuleFiles): void {
    this.change(names, (directory) => files.forEach((bytes, name) => directory.write(name, bytes)));
  }

  removeModule(key: string): void {
    for (const target of this.targets(key)) this.removeTarget(key, target);
    this.withDirectory([], (root) => root.removeFrom(key, isModuleFile));
  }

  removeTarget(key: string, target: string): void {
    this.withDirectory([key], (module) => module.removeFrom(target, isPartFile));
  }

  /** Removes the store's own directory, unless it holds anything, or its parent forbids it, or it is a link. */
  removeIfEmpty(): void {
    try {
      fs.rmdirSync(systemPath(this.path));
    } catch {
      // An empty directory does no harm.
    }
  }

  /** Removes the temporary files of writers that died. A live writer that loses one writes it again. */
  removeTemporaries(names: readonly string[]): void {
    this.withDirectory(names, (directory) =>
      directory
        .list()
        .filter(isTemporary)
        .forEach((name) => directory.remove(name)),
    );
  }

  /** Removes all of a target's parts but the given ones. */
  keepOnly(key: string, target: string, parts: readonly StoredPart[]): void {
    const kept = new Set(parts.flatMap(({ name }) => [name + INDEX_SUFFIX, name + OBJECT_SUFFIX]));
    // In sorted order an object goes before its index, so an interruption leaves no object that nothing names.
    this.withDirectory([key, target], (directory) => {
      for (const name of directory.list()) if (isPartFile(name) && !kept.has(name)) directory.remove(name);
    });
  }

  /** Calls `use` with the directory at `names` under the store, if there is one. */
  withDirectory<T>(names: readonly string[], use: (directory: Directory) => T): T | undefined {
    try {
      return this.descend(names, false, use);
    } catch (error) {
      throw this.explain(error, "use");
    }
  }

  /** Creates the directory at `names` and calls `write`, again if another process removes something meanwhile. */
  private change(names: readonly string[], write: (directory: Directory) => void): void {
    const [key] = names;
    // A key is the hash of the PTX, so a folder of files named by their hashes may hold that very PTX.
    if (key && this.chosenByUser && this.withDirectory([], (root) => root.stat(key)?.isFile())) {
      throw new StoreError(`${join(this.path, key)} is in the way. Move it, or name another store with --out.`);
    }
    for (let tries = 0; tries < WRITE_TRIES; tries++) {
      try {
        if (this.descend(names, true, (directory) => (write(directory), true))) return;
      } catch (error) {
        if (errorCode(error) !== "ENOENT" || tries === WRITE_TRIES - 1) throw this.explain(error, "write to");
      }
    }
    throw new StoreError(`cannot write to the store ${this.path}: it is not a directory. Name another with --out.`);
  }

  private descend<T>(names: readonly string[], create: boolean, use: (directory: Directory) => T): T | undefined {
    if (!this.chosenByUser && fs.lstatSync(systemPath(this.path), { throwIfNoEntry: false })?.isSymbolicLink()) {
      throw new StoreError(`${this.path} is a symbolic link. Remove it, or use --out to write where it leads.`);
    }
    if (create) makeDirectories(this.path);
    const step = (directory: Directory, depth: number): T | undefined => {
      const name = names[depth];
      return name === undefined ? use(directory) : directory.enter(name, create, (child) => step(child, depth + 1));
    };
    return Directory.open(this.chosenByUser ? throughLink(this.path) : this.path, false, (root) => step(root, 0));
  }

  private explain(error: unknown, action: string): unknown {
    const { errno, code = "" } = error as NodeJS.ErrnoException;
    if (errno === undefined) return error;
    const cause = getSystemErrorMap().get(errno)?.[1] ?? code;
    const remedy = REMEDIES[code] ?? "Mend that, or name another store with --out.";
    return new StoreError(`cannot ${action} the store ${this.path}: ${cause}. ${remedy}`);
  }
}

export function partFiles(batch: CompiledBatch): ModuleFiles {
  const name = partName(compilerVersion(), batch);
  const files = new Map<string, Uint8Array>(batch.object && [[name + OBJECT_SUFFIX, batch.object]]);
  return files.set(name + INDEX_SUFFIX, encodeIndex(compilerVersion(), batch));
}

/** A trailing dot makes Linux follow a link that the path ends in. Windows drops the dot first. */
function throughLink(path: string): string {
  return IS_WINDOWS && fs.existsSync(path) ? fs.realpathSync(path) : `${path}/.`;
}

function holdsModule(root: Directory, key: string): boolean {
  const names = root.enter(key, false, (module) => module.list());
  return names !== undefined && (names.length === 0 || names.some((name) => isModuleFile(name) || isTarget(name)));
}

function readPart(directory: Directory, name: string, trust: Trust): StoredPart {
  const file = directory.readWithStatus(name + INDEX_SUFFIX);
  const index = file && decodeIndex(file.bytes);
  if (!index) return { name, condition: "damaged" };
  const objects = index.objectSha256 === undefined ? [] : [directory.verify(name + OBJECT_SUFFIX, index.objectSha256)];
  if (!objects.every((stats) => stats !== undefined)) return { name, condition: "damaged", index };
  return { name, condition: [file.stats, ...objects].every(trust) ? ageOf(index) : "untrusted", index };
}

function ageOf({ compiler }: { readonly compiler: string }): "current" | "stale" {
  return compiler === compilerVersion() ? "current" : "stale";
}
