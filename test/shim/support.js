// Builds small C programs against the shim, and runs them in the simulator with no launcher in between.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { sectionsOf } from "../../dist/self-test/probes.js";
import { CLI } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const NATIVE = resolve(process.env.ZLUDA_NATIVE_DIR || join(ROOT, "build"));
export const SHIM = join(NATIVE, "shim/libcuda.so.1");

export const programFile = (name) => join(ROOT, "test/shim/programs", name);
export const KERNELS = readFileSync(programFile("kernels.ptx"), "utf8");

const SANITIZERS = readFileSync(SHIM).includes("__asan_init") ? ["-fsanitize=address,undefined"] : [];

/** Gives the compiler's output. */
export function cc(...args) {
  const [compiler, ...flags] = (process.env.CC || "cc").split(" ");
  return execFileSync(
    compiler,
    [...flags, ...SANITIZERS, "-D_GNU_SOURCE", `-I${join(ROOT, "runtime-shim")}`, ...args, "-pthread"],
    { encoding: "utf8" },
  );
}

/** Compiles a file of programs/ into `directory`, and returns the result's path. */
export function build(source, { directory = scratchTree(), flags = [SHIM] } = {}) {
  const output = join(directory, basename(source, ".c"));
  cc(programFile(source), "-o", output, ...flags);
  return output;
}

/** Where a HIP of AMD's is installed, if the tests are to run on it and not on our imitation. */
export const REAL_HIP = process.env.ZLUDA_TEST_HIP;

export const IMITATION = { ZLUDA_HIP_LIB: join(NATIVE, "simulator/libamdhip64.so.6"), LD_PRELOAD: "" };

/** The variables with which the launcher puts the HIP at `prefix` over the emulated driver. */
export function realHip(prefix) {
  const command = ["--simulate", "gfx1100", "--real-hip", "--", "printenv", "ZLUDA_HIP_LIB", "LD_PRELOAD"];
  const env = { ...process.env, HIP_PATH: prefix };
  const lines = execFileSync(join(NATIVE, "bin/zluda"), command, { env, encoding: "utf8" }).split("\n");
  return { ZLUDA_HIP_LIB: lines[0], LD_PRELOAD: lines[1] };
}

export const SIMULATED = {
  ...(REAL_HIP ? realHip(REAL_HIP) : IMITATION),
  LD_LIBRARY_PATH: join(NATIVE, "shim"),
  ZLUDA_SIMULATE: "gfx1100",
  ZLUDA_LLVM: findLibLlvm(),
  ZLUDA_JIT: "0",
  ZLUDA_STORE: "",
  XDG_CACHE_HOME: scratchTree(),
  // GCC 12's leak checker misreads the thread-local storage of a library that was opened at run time, and crashes.
  ASAN_OPTIONS: "intercept_tls_get_addr=0",
};

/** `messages` are the lines of standard error. */
export function run([command, ...args], env = {}, options = {}) {
  const all = { ...process.env, ...SIMULATED, ...env };
  const result = spawnSync(command, args, { env: all, encoding: "utf8", timeout: 120_000, ...options });
  if (result.error) throw result.error;
  return { ...result, messages: result.stderr.split("\n").filter(Boolean) };
}

/** The output of a program that must succeed. */
export function output(...args) {
  const { status, signal, stdout, stderr } = run(...args);
  assert.is(status, 0, `ended with ${signal ?? status}: ${stdout}${stderr}`);
  return stdout;
}

/** Does what a line advises, as someone who pastes it would. */
export function follow(line) {
  const command = line.slice(line.indexOf("run: ") + "run: ".length);
  run(["sh", "-c", `zluda_precompile() { "$NODE" "$CLI" "$@"; }; ${command}`], { NODE: process.execPath, CLI });
}

/** By section, what a program printed on NVIDIA's driver (see record.sh). */
export function recordedSections(program) {
  return sectionsOf(readFileSync(join(ROOT, `test/shim/recorded/${program}.txt`), "utf8"));
}

/** A new directory that holds `files` and their store. */
export async function precompiled(files, options = {}) {
  const directory = scratchTree(files);
  await precompile([directory], { targets: ["gfx1100"], jobs: 1, ...options });
  return directory;
}
