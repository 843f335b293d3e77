// An update gives a module a new key, though most of its batches lower to the same IR as before. Their objects serve again.
import { compilerVersion } from "./compiler-version.js";
import type { Directory } from "./directory.js";
import { type Contents, decodeIndex, INDEX_SUFFIX, OBJECT_SUFFIX, partName } from "./part.js";
import { sha256 } from "./records.js";
import { type Store, StoreError } from "./store.js";

/** What one store held for one target when this was made. A part is named after its kernels, so few are ever read. */
export class EarlierObjects {
  private readonly keysByFile = new Map<string, string[]>();

  constructor(
    private readonly store: Store,
    private readonly target: string,
  ) {
    for (const key of store.keys()) {
      for (const file of this.look(key, (directory) => directory.list()) ?? []) {
        this.keysByFile.set(file, [...(this.keysByFile.get(file) ?? []), key]);
      }
    }
  }

  find(batch: Contents, irSha256: string): Uint8Array | undefined {
    const name = partName(compilerVersion(), batch);
    for (const key of this.keysByFile.get(name + INDEX_SUFFIX) ?? []) {
      const object = this.look(key, (directory) => objectOf(directory, name, irSha256));
      if (object) return object;
    }
    return undefined;
  }

  /** Another module's directory that cannot be read is no reason to fail this one. */
  private look<T>(key: string, use: (directory: Directory) => T): T | undefined {
    try {
      return this.store.look([key, this.target], use);
    } catch (error) {
      if (error instanceof StoreError) return undefined;
      throw error;
    }
  }
}

function objectOf(directory: Directory, name: string, irSha256: string): Uint8Array | undefined {
  // The copy will be ours, so programs would trust it even where they ignore the original.
  const bytes = directory.readTrusted(name + INDEX_SUFFIX);
  const index = bytes && decodeIndex(bytes);
  if (index?.compiler !== compilerVersion() || index.irSha256 !== irSha256) return undefined;
  const object = directory.read(name + OBJECT_SUFFIX);
  return object && sha256(object) === index.objectSha256 ? object : undefined;
}
