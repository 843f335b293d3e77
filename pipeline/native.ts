// Where the C libraries and programs are.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { UsageError } from "../support/errors.js";
import { IS_WINDOWS } from "../support/platform.js";
import type { Library } from "./libraries.js";

const PACKAGE_ROOT = resolve(fileURLToPath(import.meta.url), "../../..");

function builtFile(file: string, remedy: string): string {
  const path = resolve(process.env.ZLUDA_NATIVE_DIR || join(PACKAGE_ROOT, "build"), file);
  if (!existsSync(path)) throw new UsageError(`${path} is missing. ${remedy}`);
  return path;
}

/** One of the DLLs and programs for Windows, which the package carries on every system. */
export function windowsFile(name: string): string {
  return builtFile(`windows/${name}`, 'Install the archive that "npm pack" makes in a checkout on Linux or WSL');
}

export function shimPath(): string {
  if (IS_WINDOWS) return windowsFile("nvcuda.dll");
  return builtFile(
    "shim/libcuda.so.1",
    'With a C compiler installed, run "npm run build" in the checkout, or install the package again',
  );
}

/** Our versions of CUDA's libraries lie beside the shim. */
export const replacementPath = ({ linux, windows }: Library): string =>
  join(dirname(shimPath()), IS_WINDOWS ? windows : linux);
