// What differs between Linux and Windows.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";

export const IS_WINDOWS = process.platform === "win32";

/** What we keep for one user and can make again. */
export function cacheDirectory(): string {
  return userDirectory(process.env.XDG_CACHE_HOME, ".cache");
}

/** What must survive when a user clears the cache. Windows has one folder for both. */
export function dataDirectory(): string {
  return IS_WINDOWS ? cacheDirectory() : userDirectory(process.env.XDG_DATA_HOME, ".local/share");
}

function userDirectory(chosen: string | undefined, underHome: string): string {
  const named = [chosen, IS_WINDOWS ? process.env.LOCALAPPDATA : undefined];
  const base =
    named.find((path) => path && isAbsolute(path)) ?? join(homedir(), IS_WINDOWS ? "AppData/Local" : underHome);
  return join(base, "zluda_precompile");
}

/** As `ulimit -v` sets. */
export function hasAddressSpaceLimit(): boolean {
  const limits = "/proc/self/limits";
  return !IS_WINDOWS && existsSync(limits) && /^Max address space +\d/m.test(readFileSync(limits, "utf8"));
}

/** A command, quoted so that it can be pasted into this system's shell. */
export function shellLine(words: readonly string[]): string {
  if (IS_WINDOWS) return words.map((word) => (/^[\w+=:.\\/-]+$/.test(word) ? word : `"${word}"`)).join(" ");
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
