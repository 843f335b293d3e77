// Puts the shim beside an application, for those who ship one.
import { chmodSync, constants, copyFileSync, existsSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { UsageError } from "../support/errors.js";
import { IS_WINDOWS } from "../support/platform.js";
import type { Inventory } from "./inventory.js";
import { LIBRARIES, librariesWithout, type Library } from "./libraries.js";
import { replacementPath, shimPath } from "./native.js";
import { isOurLibrary, isOurShim, isOutdatedShim } from "./replaced.js";
import type { Problem } from "./report.js";

/** The name that programs link against, and the one that some pass to dlopen. */
const [DRIVER, ...ALIASES] = IS_WINDOWS ? ["nvcuda.dll"] : ["libcuda.so.1", "libcuda.so"];

export interface CopyOptions {
  /** Libraries not to copy, as `zluda --without` takes them. */
  readonly without?: readonly string[];
}

/** Copies into each path that is a directory, and beside each that is a file. Returns the files written. */
export function copyShim(paths: readonly string[], { without = [] }: CopyOptions = {}): string[] {
  const shim = shimPath();
  const libraries = librariesWithout(without);
  if (paths.length === 0) throw new UsageError("name the application's directory");
  return [...new Set(paths.map(directoryOf))].flatMap((directory) => [
    ...install(shim, directory),
    ...installLibraries(libraries, directory),
  ]);
}

export function outdatedShims({ shims }: Inventory): Problem[] {
  return shims.filter(isOutdatedShim).map((file) => ({
    code: "old-shim",
    file,
    message: "this copy of the shim cannot read all that this release stores",
    remedy: "renew it with --copy-shim",
  }));
}

export function directoryOf(path: string): string {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file or directory`);
  return statSync(path).isDirectory() ? path : dirname(path);
}

function install(shim: string, directory: string): string[] {
  const [driver, aliases] = [join(directory, DRIVER), ALIASES.map((name) => join(directory, name))];
  for (const path of [driver, ...aliases]) {
    if (existsSync(path) && !isOurShim(path)) {
      throw new UsageError(`${path} is not this project's shim. Move it away first.`);
    }
  }
  copy(shim, driver);
  // A link, since two copies in one process would be two drivers.
  for (const alias of aliases) replace(alias, (temporary) => symlinkSync(DRIVER, temporary));
  return [driver, ...aliases];
}

/** Where the application has its own copy of a library, that stays. */
function installLibraries(libraries: readonly Library[], directory: string): string[] {
  const placeOf = (library: Library): string => join(directory, basename(replacementPath(library)));
  const own = LIBRARIES.filter((library) => existsSync(placeOf(library)) && !isOurLibrary(placeOf(library)));
  const wanted = librariesWithout(own.map(({ name }) => name)).filter((library) => libraries.includes(library));
  return wanted.map((library) => {
    copy(replacementPath(library), placeOf(library));
    return placeOf(library);
  });
}

function copy(from: string, to: string): void {
  replace(to, (temporary) => {
    copyFileSync(from, temporary, constants.COPYFILE_EXCL);
    chmodSync(temporary, 0o755);
  });
}

/** A running program may have the old file mapped. */
function replace(path: string, create: (temporary: string) => void): void {
  const temporary = `${path}.${process.pid}.tmp`;
  try {
    create(temporary);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw new UsageError(`cannot write ${path}: ${(error as Error).message}`);
  }
}
