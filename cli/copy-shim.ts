// Puts the shim beside an application, for those who ship one.
import {
  chmodSync,
  constants,
  copyFileSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { IS_WINDOWS } from "../amdgpu-backend/toolchain.js";
import { UsageError } from "./errors.js";
import { LaunchError, nativeLibrary } from "./native.js";

/** The name that programs link against, and the one that some pass to dlopen. */
const [DRIVER, ...ALIASES] = IS_WINDOWS ? ["nvcuda.dll"] : ["libcuda.so.1", "libcuda.so"];
/** Every build of the shim holds this text, and NVIDIA's driver does not. */
const SIGNATURE = "ZLUDA_STORE";

/** Copies into each path that is a directory, and beside each that is a file. Returns the files written. */
export function copyShim(paths: readonly string[]): string[] {
  const shim = builtShim();
  if (paths.length === 0) throw new UsageError("name the application's directory");
  return [...new Set(paths.map(directoryOf))].flatMap((directory) => install(shim, directory));
}

function builtShim(): string {
  try {
    return nativeLibrary("shim");
  } catch (error) {
    throw error instanceof LaunchError ? new UsageError(error.message) : error;
  }
}

function directoryOf(path: string): string {
  if (!existsSync(path)) throw new UsageError(`${path}: no such file or directory`);
  return statSync(path).isDirectory() ? path : dirname(path);
}

function install(shim: string, directory: string): string[] {
  const [driver, aliases] = [join(directory, DRIVER), ALIASES.map((name) => join(directory, name))];
  for (const path of [driver, ...aliases]) {
    if (existsSync(path) && !readFileSync(path).includes(SIGNATURE)) {
      throw new UsageError(`${path} is not this project's shim. Move it away first.`);
    }
  }
  replace(driver, (temporary) => {
    copyFileSync(shim, temporary, constants.COPYFILE_EXCL);
    chmodSync(temporary, 0o755);
  });
  // A link, since two copies in one process would be two drivers.
  for (const alias of aliases) replace(alias, (temporary) => symlinkSync(DRIVER, temporary));
  return [driver, ...aliases];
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
