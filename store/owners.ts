// Which files each module of the user's cache was precompiled for. Many applications share the cache, so this is what
// lets one of them be pruned or removed alone. docs/store-format.md, "The user's cache".
import { sep } from "node:path";
import { decodeName, realPath, systemPath } from "../support/file-names.js";
import { sha256 } from "../support/sha256.js";
import { isOwnerFile, OWNER_PREFIX } from "./names.js";
import type { Store } from "./store.js";

export function addOwners(cache: Store, key: string, files: readonly string[]): void {
  const paths = files.map((file) => Buffer.from(systemPath(realPath(file))));
  const records = paths.map((path) => [OWNER_PREFIX + sha256(path).slice(0, 16), path] as const);
  const lacking = records.filter(([name]) => !cache.withDirectory([key], (module) => module.stat(name)));
  if (lacking.length > 0) cache.writeFiles([key], new Map(lacking));
}

export interface Ownership {
  /** The records of owners at or under the paths. */
  readonly own: readonly string[];
  readonly isShared: boolean;
}

/** The paths must be real ones. */
export function ownershipOf(cache: Store, key: string, paths: readonly string[]): Ownership {
  const isUnder = (owner: string): boolean => paths.some((path) => owner === path || owner.startsWith(path + sep));
  const ownership = cache.withDirectory([key], (module) => {
    const records = module.list().filter(isOwnerFile);
    const own = records.filter((name) => isUnder(decodeName(module.read(name) ?? Buffer.of())));
    return { own, isShared: own.length < records.length };
  });
  return ownership ?? { own: [], isShared: false };
}
