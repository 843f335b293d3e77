// The user's cache as the resident compiler uses it. No call costs more in a large cache, but for the rare one that
// trims. A cache that cannot be used only costs the next run its time, so that is told once and is no error.
import { cacheLimit, growCache, trimCache, TRIMMED_SHARE, userCache } from "./cache.js";
import { compilerVersion } from "./compiler-version.js";
import type { ModuleFiles } from "./manifest.js";
import { SOURCE } from "./names.js";
import { readTrustedPart } from "./object-cache.js";
import { partName } from "./part.js";
import { trustOf } from "./trust.js";
import { startNotingUse } from "./used.js";

export class RunTimeCache {
  private limit = cacheLimit();
  private hasComplained = false;

  constructor(private readonly note: (message: string) => void) {
    this.attempt(startNotingUse);
  }

  /** Unless it `replaces`, a current manifest stays, since that may come from a closer reading. */
  writeModule(key: string, files: ModuleFiles, replaces: boolean): void {
    this.attempt(() => {
      if (!replaces && userCache().readManifest(key, trustOf()).condition === "current") return;
      userCache().writeModule(key, files);
      this.grew(key, files);
    });
  }

  keepSource(key: string, fatbin: Uint8Array): void {
    this.write([key], new Map([[SOURCE, fatbin]]));
  }

  writePart(key: string, target: string, files: ModuleFiles): void {
    this.write([key, target], files);
  }

  /** The part that holds just this kernel's code. */
  readKernel(key: string, target: string, kernel: string): ModuleFiles | undefined {
    const name = partName(compilerVersion(), { kernels: [{ name: kernel }], failures: [] });
    return this.attempt(() => {
      const cache = userCache();
      if (!cache.directoriesOf(key, [target]).every(trustOf())) return undefined;
      return cache.withDirectory([key, target], (directory) => readTrustedPart(directory, name)?.files);
    });
  }

  private write(path: readonly [key: string, ...string[]], files: ModuleFiles): void {
    this.attempt(() => {
      userCache().writeFiles(path, files);
      this.grew(path[0], files);
    });
  }

  private grew(key: string, files: ModuleFiles): void {
    if (growCache([...files.values()].reduce((sum, { length }) => sum + length, 0)) <= this.limit) return;
    const size = trimCache(userCache(), cacheLimit(), new Set([key]));
    // Where all that is left is in use, trimming again soon would free nothing.
    this.limit = Math.max(cacheLimit(), size / TRIMMED_SHARE);
  }

  private attempt<T>(use: () => T): T | undefined {
    try {
      return use();
    } catch (error) {
      const cause = (error as Error).message.replace(/\. [A-Z].*/, "");
      if (!this.hasComplained)
        this.note(`the kernels will not be cached (${cause}); set XDG_CACHE_HOME to a writable directory`);
      this.hasComplained = true;
      return undefined;
    }
  }
}
