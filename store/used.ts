// The names of the kernels that programs have used, which the shim notes beside the user's cache.
// docs/store-format.md, "The user's cache".
import { join } from "node:path";
import { cacheDirectory } from "../support/platform.js";
import { Directory, makeDirectories } from "./directory.js";

/** Far more than the kernels that one person's programs launch. */
const MOST_NAMES = 20_000;

const usedDirectory = (): string => join(cacheDirectory(), "used");
/** Only the shim reads these. */
const lookedUpDirectory = (): string => join(cacheDirectory(), "looked-up");

/** The shim notes nothing until this is done, so a user whose programs never miss gets no cache at all. */
export function startNotingUse(): void {
  makeDirectories(usedDirectory());
}

export function usedKernels(): string[] {
  const read = (used: Directory): string[] =>
    used.list().flatMap((file) => used.read(file)?.toString().split("\n", 1) ?? []);
  return Directory.open(usedDirectory(), false, read) ?? [];
}

export function forgetOldestUses(): void {
  for (const directory of [usedDirectory(), lookedUpDirectory()]) {
    Directory.open(directory, false, (notes) => {
      const files = notes.list().map((name) => ({ name, noted: notes.stat(name)?.mtimeMs ?? 0 }));
      for (const { name } of files.sort((a, b) => b.noted - a.noted).slice(MOST_NAMES)) notes.remove(name);
    });
  }
}
