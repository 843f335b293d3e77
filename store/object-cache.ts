// Finds a stored code object by the IR that it was made from. An update gives a module a new key, but most of its
// batches lower to the same IR as before, and so need not go through LLVM again.
import type { BatchContents } from "../amdgpu-backend/llvm/interface.js";
import { sha256 } from "../support/sha256.js";
import { compilerVersion } from "./compiler-version.js";
import type { Directory } from "./directory.js";
import type { ModuleFiles } from "./manifest.js";
import { decodeIndex, INDEX_SUFFIX, OBJECT_SUFFIX, type PartIndex, partName } from "./part.js";
import { type Store, StoreError } from "./store.js";

/**
 * A listing of one store's parts for one target.
 * A part's name is a hash of its kernels' names, so few are ever read.
 */
export class ObjectCache {
  private readonly keysByFile = new Map<string, string[]>();

  constructor(
    private readonly store: Store,
    private readonly target: string,
  ) {
    for (const key of store.keys()) {
      for (const file of this.withDirectory(key, (directory) => directory.list()) ?? []) {
        this.keysByFile.set(file, [...(this.keysByFile.get(file) ?? []), key]);
      }
    }
  }

  find(batch: BatchContents, irSha256: string): Uint8Array | undefined {
    const name = partName(compilerVersion(), batch);
    for (const key of this.keysByFile.get(name + INDEX_SUFFIX) ?? []) {
      const part = this.withDirectory(key, (directory) => readTrustedPart(directory, name));
      if (part?.index.irSha256 === irSha256) return part.files.get(name + OBJECT_SUFFIX);
    }
    return undefined;
  }

  /** Another module's directory that cannot be read is no reason to fail this one. */
  private withDirectory<T>(key: string, use: (directory: Directory) => T): T | undefined {
    try {
      return this.store.withDirectory([key, this.target], use);
    } catch (error) {
      if (error instanceof StoreError) return undefined;
      throw error;
    }
  }
}

/** A current, undamaged part that has code. */
export function readTrustedPart(
  directory: Directory,
  name: string,
): { index: PartIndex; files: ModuleFiles } | undefined {
  // Programs take code from us that they would refuse from a file which another user could write.
  const bytes = directory.readTrusted(name + INDEX_SUFFIX);
  const index = bytes && decodeIndex(bytes);
  const object = index?.compiler === compilerVersion() && directory.read(name + OBJECT_SUFFIX);
  if (!bytes || !index || !object || sha256(object) !== index.objectSha256) return undefined;
  return {
    index,
    files: new Map([
      [name + OBJECT_SUFFIX, object],
      [name + INDEX_SUFFIX, bytes],
    ]),
  };
}
