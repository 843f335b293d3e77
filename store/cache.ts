// The user's cache: the store for what is compiled at run time, and for applications whose own folder cannot be written.
import fs from "node:fs";
import { join } from "node:path";
import { cacheDirectory } from "../support/platform.js";
import { isWritable } from "./directory.js";
import { unlessLeased } from "./leases.js";
import { MANIFEST } from "./manifest.js";
import { Store, StoreError } from "./store.js";
import { forgetOldestUses } from "./used.js";

const DEFAULT_LIMIT = "4G";
const UNITS = "KMGT";
/** The gauge is a file with a byte for this much of the cache, so that processes add to it at once by appending. */
const GAUGE_UNIT = 4096;

/** Trimming leaves this much of the limit, so that it is seldom needed. */
export const TRIMMED_SHARE = 0.9;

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

/** Notes that the cache has grown, and gives about its size without reading it. That is infinite until it is trimmed. */
export function growCache(bytes: number): number {
  if (!fs.existsSync(gaugePath())) return Infinity;
  return withGauge(fs.constants.O_APPEND, (gauge) => {
    fs.writeSync(gauge, Buffer.alloc(Math.ceil(bytes / GAUGE_UNIT)));
    return fs.fstatSync(gauge).size * GAUGE_UNIT;
  });
}

/**
 * If the cache is over its limit, removes the least recently used modules, but none in `inUse` or leased by a running
 * program. Returns its size.
 */
export function trimCache(cache: Store, limit: number, inUse: ReadonlySet<string>): number {
  const modules = cache.keys().map((key) => {
    // Every load reads the manifest, and the file system updates its access time about once a day.
    const stats = cache.withDirectory([key], (module) => module.stat(MANIFEST));
    return { key, bytes: cache.sizeOf(key), used: stats ? Math.max(stats.atimeMs, stats.mtimeMs) : 0 };
  });
  let size = modules.reduce((sum, { bytes }) => sum + bytes, 0);
  const goal = size > limit ? limit * TRIMMED_SHARE : limit;
  for (const { key, bytes } of modules.sort((a, b) => a.used - b.used)) {
    if (size <= goal) break;
    if (inUse.has(key)) continue;
    unlessLeased(key, () => {
      cache.removeModule(key);
      size -= bytes;
    });
  }
  forgetOldestUses();
  if (isWritable(cacheDirectory())) withGauge(0, (gauge) => fs.ftruncateSync(gauge, Math.ceil(size / GAUGE_UNIT)));
  return size;
}

function gaugePath(): string {
  return join(cacheDirectory(), "gauge");
}

function withGauge<T>(flags: number, use: (descriptor: number) => T): T {
  const { O_WRONLY, O_CREAT, O_NOFOLLOW } = fs.constants;
  const gauge = fs.openSync(gaugePath(), O_WRONLY | O_CREAT | O_NOFOLLOW | flags, 0o644);
  try {
    return use(gauge);
  } finally {
    fs.closeSync(gauge);
  }
}
