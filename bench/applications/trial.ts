// Takes an application through what a user would do: run it, ask whether it is ready, precompile it, and run it again.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { NO_PTX } from "../../pipeline/machine-code.js";
import type { Report } from "../../pipeline/report.js";
import { scratchFile, scratchTree } from "../../scripts/scratch.js";
import { findLibLlvm } from "../../support/toolchain.js";
import { LAUNCHER, PRECOMPILER_SCRIPT } from "../programs.js";
import type { Application, Results, Run } from "./application.js";
import { difference, type Findings, type Outcome, type Prediction } from "./findings.js";

export const TARGET = "gfx1100";
const TIMEOUT_MS = 30 * 60_000;
const LINES_SHOWN = 12;
const NO_COMPILER = { ZLUDA_JIT: "0" };

/** Of the user's variables, only PATH reaches a program, so that no store, cache or setting of theirs has a say. */
export function environment(cache: string): NodeJS.ProcessEnv {
  const home = scratchTree();
  return { PATH: process.env.PATH, HOME: home, TMPDIR: home, XDG_CACHE_HOME: cache, ZLUDA_LLVM: findLibLlvm() };
}

/** `counts` is the file of the simulator's own record of launches. */
export function runJob(
  { job }: Application,
  prefix: string,
  device: Run["device"],
  variables: NodeJS.ProcessEnv,
): { results: Results; counts: string } {
  const [work, counts] = [scratchTree(), scratchFile("")];
  const launch: Run["launch"] = (command, own = {}) => {
    const env = { ...variables, ...own, ZLUDA_SIMULATE_COUNTS: counts };
    const options = { cwd: work, env, timeout: TIMEOUT_MS, maxBuffer: Infinity };
    const { status, signal, stdout, stderr } = spawnSync(LAUNCHER, ["--simulate", TARGET, "--", ...command], options);
    if (status !== 0) {
      const ending = `${basename(command[0] ?? "")} ended with ${signal ?? `status ${String(status)}`}`;
      throw new Error([ending, ...String(stderr).trimEnd().split("\n").slice(-LINES_SHOWN)].join("\n  "));
    }
    return stdout;
  };
  return { results: job({ prefix, work, device, launch }), counts };
}

/** How many different ones the record names. It is large, so this removes it. */
function countKernels(counts: string): number {
  const headings = readFileSync(counts, "latin1").match(/^# \S+/gm);
  rmSync(counts);
  return new Set(headings).size;
}

/** What it says goes to standard error. */
function precompiler(
  args: readonly string[],
  cache: string,
  variables: NodeJS.ProcessEnv = {},
): Omit<Prediction, "outcome"> {
  const { status, stdout } = spawnSync(process.execPath, [PRECOMPILER_SCRIPT, ...args, "--json"], {
    env: { ...environment(cache), ...variables },
    stdio: ["ignore", "pipe", 2],
    maxBuffer: Infinity,
  });
  if (status !== 0 && status !== 1)
    throw new Error(`zluda_precompile ${args.join(" ")} ended with status ${String(status)}`);
  const { problems = [] } = JSON.parse(stdout.toString()) as Partial<Report>;
  return { isReady: status === 0, cannotRun: problems.some(({ code }) => code === NO_PTX) };
}

export function tryApplication(application: Application, prefix: string): Findings {
  const [path, profile, firstCache] = [join(prefix, application.path), scratchFile(""), scratchTree()];
  precompiler([path, "--remove-store", "--quiet"], scratchTree());

  // The CPU's run sees no GPU. It needs the launcher all the same, since some programs link CUDA's libraries whether or not they use them.
  const reference = runJob(application, prefix, "cpu", { ...environment(scratchTree()), CUDA_VISIBLE_DEVICES: "" });

  function simulate(cache: string, variables: NodeJS.ProcessEnv): Outcome {
    try {
      const { results, counts } = runJob(application, prefix, "gpu", { ...environment(cache), ...variables });
      const kernels = countKernels(counts);
      const outcome = { kernels, difference: difference(results, reference.results) };
      return kernels > 0 ? outcome : { ...outcome, failure: "it launched no kernel" };
    } catch (error) {
      return { failure: (error as Error).message, kernels: 0, difference: NaN };
    }
  }

  function predict(selection: readonly string[], cache: string, variables?: NodeJS.ProcessEnv): Prediction {
    const verdict = precompiler([...selection, "--check"], cache, variables);
    return { ...verdict, outcome: simulate(cache, NO_COMPILER) };
  }

  const first = simulate(firstCache, { ZLUDA_RECORD: profile });
  const inFiles = [path, "--target", TARGET, ...(application.kernels === "profile" ? ["--profile", profile] : [])];
  // PTX that a program makes as it runs lies only in the cache of an earlier run.
  const makesPtx = application.kernels === "cache";
  const before = predict(inFiles, scratchTree(), makesPtx ? NO_COMPILER : {});
  const [selection, cache] = makesPtx
    ? [["--cache", "--used", "--target", TARGET], firstCache]
    : [inFiles, scratchTree()];
  precompiler([...selection, "--quiet"], cache);
  return { first, before, after: predict(selection, cache) };
}
