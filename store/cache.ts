// The user's cache: the store for applications whose own folder cannot be written.
import { join } from "node:path";
import { cacheDirectory } from "../support/platform.js";
import { MANIFEST } from "./manifest.js";
import { Store, StoreError } from "./store.js";

const DEFAULT_LIMIT = "4G";
const UNITS = "KMGT";

export function userCache(): Store {
  return Store.at(join(cacheDirectory(), "store"));
}

/** In bytes. */
export function cacheLimit(): number {
  const text = process.env.ZLUDA_CACHE_LIMIT || DEFAULT_LIMIT;
  const [, amount, unit] = /^(\d+(?:\.\d+)?) ?(?:([KMGT])i?)?B?$/i.exec(text.trim()) ?? [];
  if (!amount) throw new StoreError(`ZLUDA_CACHE_LIMIT is "${text}". Give a size such as 500M or 4G.`);
  return Math.floor(Number(amount) * 1024 ** (unit ? UNITS.indexOf(unit.toUpperCase()) + 1 : 0));
}

/** Removes the least recently used modules, but none in `inUse`, until the cache fits. Returns its size. */
export function trimCache(cache: Store, limit: number, inUse: ReadonlySet<string>): number {
  const modules = cache.keys().map((key) => {
    // Every load reads the manifest, and the file system updates its access time about once a day.
    const stats = cache.withDirectory([key], (module) => module.stat(MANIFEST));
    return { key, bytes: cache.sizeOf(key), used: stats ? Math.max(stats.atimeMs, stats.mtimeMs) : 0 };
  });
  let size = modules.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const { key, bytes } of modules.sort((a, b) => a.used - b.used)) {
    if (size <= limit) break;
    if (inUse.has(key)) continue;
    cache.removeModule(key);
    size -= bytes;
  }
  return size;
}
