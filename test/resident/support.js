// Runs test/shim/programs/misses.c with compiling at run time allowed, and looks at the compiler from outside.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { showStore } from "../../dist/cli/index.js";
import { build, SIMULATED } from "../shim/support.js";
import { beforeLlvm } from "../support/llvm-hook.js";
import { CLI } from "../support/precompiler.js";
import { isRunning, until, workersOf } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";

export const PROGRAM = build("misses.c");

export const fileOf = (content, name = "app.ptx") => join(scratchTree({ [name]: content }), name);
export const withJit = (env = {}) => ({ ZLUDA_JIT: "", ZLUDA_PRECOMPILER: CLI, XDG_CACHE_HOME: scratchTree(), ...env });
export const storeOf = ({ XDG_CACHE_HOME }) => join(XDG_CACHE_HOME, "zluda_precompile/store");

/** How many kernels the cache has of each module that has any. */
export function cachedKernels(env) {
  const [{ modules }] = showStore([], { out: storeOf(env) }).stores;
  return modules.flatMap(({ targets }) => targets.map(({ kernels }) => kernels));
}

/** A module whose kernels `k1`, `k2` and so on each store their number plus `offset`. */
export function numbered(count, offset = 0) {
  const kernel = (_, index) => `.visible .entry k${index + 1}(.param .u64 out) {
    .reg .u64 %out; ld.param.u64 %out, [out]; st.global.u32 [%out], ${offset + index + 1}; ret; }\n`;
  return `.version 8.0\n.target sm_86\n.address_size 64\n${Array.from({ length: count }, kernel).join("")}`;
}

/** A command that does something first, and then is the precompiler. */
export function precompilerThat(does) {
  const path = fileOf(`#!/bin/sh\n${does}\nexec '${process.execPath}' '${CLI}' "$@"\n`, "zluda_precompile");
  chmodSync(path, 0o755);
  return path;
}

/** Variables under which the script runs before LLVM compiles each kernel. */
export function withLlvmHook(script) {
  const { NODE_OPTIONS, BEFORE_LLVM } = beforeLlvm(script);
  return withJit({ ZLUDA_PRECOMPILER: precompilerThat(`export NODE_OPTIONS='${NODE_OPTIONS}'`), BEFORE_LLVM });
}

/** The child has `output` and `errors` once it ends, `paused()` for its next step `pause`, and `resume()`. */
export function start(args, env) {
  const child = spawn(PROGRAM, args, { env: { ...process.env, ...SIMULATED, ...env }, detached: true });
  let [printed, pauses] = ["", 0];
  child.stdout.on("data", (chunk) => (printed += chunk));
  return Object.assign(child, {
    output: once(child, "close").then(() => printed.replaceAll("paused\n", "")),
    errors: text(child.stderr),
    paused: () => until(() => printed.split("paused\n").length > pauses + 1),
    resume: () => (pauses++, child.stdin.write("\n")),
  });
}

/** The running compilers that this process has started, whose last argument is its id. */
export function compilersOf(program) {
  const isCompiler = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").endsWith(`--serve\0${program}\0`);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").map(Number).filter(Boolean).filter(isCompiler);
}

/** Those compilers, and their workers. */
export const processesOf = (program) => compilersOf(program).flatMap((pid) => [pid, ...workersOf(pid)]);

export const allEnd = (pids) => until(() => !pids.some(isRunning), 20);
