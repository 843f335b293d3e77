// The programs and libraries that the benchmarks run.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { NATIVE_DIRECTORY } from "../scripts/native/cmake.js";
import { scratchFile } from "../scripts/scratch.js";
import { type Command, PACKAGE, ROOT, SetupError } from "../scripts/setup/commands.js";
import { cCompiler } from "../scripts/setup/tools.js";
import { findLlvmProgram } from "../support/toolchain.js";

export const PRECOMPILER_SCRIPT = join(ROOT, PACKAGE.bin.zluda_precompile);
export const PRECOMPILER: Command = [process.execPath, PRECOMPILER_SCRIPT];
export const LAUNCHER = join(ROOT, PACKAGE.bin.zluda);
export const SIMULATOR = join(NATIVE_DIRECTORY, "simulator/libamdhip64.so.6");

export function llvmProgram(name: string): string {
  const path = findLlvmProgram(name);
  if (!path) throw new SetupError(`${name} is not installed: run \`npm test\` once to install it`);
  return path;
}

/** Runs a compiler with `-o` and a scratch file, and gives that file. */
export function buildWith([compiler = "", ...args]: Command): string {
  const output = scratchFile("");
  execFileSync(compiler, [...args, "-o", output]);
  return output;
}

export function buildC(...args: string[]): string {
  return buildWith([...cCompiler(), "-D_GNU_SOURCE", ...args, "-pthread"]);
}

/** The first file under `directory` whose name ends in `suffix`. */
export function fileEndingIn(directory: string, suffix: string): string {
  const names = readdirSync(directory, { recursive: true, encoding: "utf8" });
  const name = names.sort().find((each) => each.endsWith(suffix));
  if (name === undefined) throw new Error(`there is no ${suffix} file under ${directory}`);
  return join(directory, name);
}
