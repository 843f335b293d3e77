// Runs a case precompiled in the simulator, and again on llama.cpp's CPU backend.
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchTree } from "../../scripts/scratch.js";
import type { Command } from "../../scripts/setup/commands.js";
import { mustRun } from "../measure.js";
import { PRECOMPILER } from "../programs.js";
import { type Case, GENERATED_TOKENS, ON_CPU, ON_GPU, PROMPTS } from "./cases.js";
import type { Installation } from "./installation.js";
import { type Generate, type GeneratedToken, type ServerRun, withServer } from "./server.js";
import { compare, type Comparison, offloadFaults, type PromptRun, readTrace, type Trace } from "./verdict.js";

interface Continuation {
  readonly prompt: readonly number[];
  readonly steps: readonly GeneratedToken[];
}

type TracedRun<T> = ServerRun<T> & Trace;

/** `kept` is a folder for the store and each case's profile, which spare later runs most of the compiling. */
export async function checkCase(
  llama: Installation,
  each: Case,
  kept: string,
): Promise<Comparison & Pick<Trace, "kernels">> {
  const { uses, tolerance } = each;
  const gpu = await runPrecompiled(llama, each, kept);
  const cpu = await runTraced([...serverOf(llama, each), ...ON_CPU], {}, (generate) => follow(generate, gpu.result));

  const verdicts = cpu.result.map((run) => ({ ...compare(run, tolerance), prompt: run.prompt }));
  return {
    kernels: gpu.kernels,
    error: Math.max(...verdicts.map(({ error }) => error)),
    control: Math.min(...verdicts.map(({ control }) => control)),
    sameTokens: verdicts.reduce((total, { sameTokens }) => total + sameTokens, 0),
    faults: [
      ...offloadFaults(gpu, uses),
      ...(cpu.kernels.size > 0 ? ["the reference launched kernels"] : []),
      ...verdicts.flatMap(({ faults, prompt }) => faults.map((fault) => `after ${prompt.length} tokens, ${fault}`)),
    ],
  };
}

function serverOf(
  llama: Installation,
  { weights, feedForward, args }: Case,
  launcherOptions: readonly string[] = [],
): Command {
  return [
    ...llama.command("llama-server", ["--zluda-trace", ...launcherOptions]),
    "--model",
    llama.model(weights, feedForward),
    ...args,
  ];
}

/** A run that had to compile something only serves to complete the profile, and is then repeated. */
export async function runPrecompiled(
  llama: Installation,
  each: Case,
  kept: string,
  launcherOptions: readonly string[] = [],
): Promise<TracedRun<Continuation[]>> {
  const [store, profile] = [join(kept, "store"), join(kept, `${each.name}.profile`)];
  mkdirSync(kept, { recursive: true });
  const attempt = async (env: NodeJS.ProcessEnv): Promise<TracedRun<Continuation[]>> => {
    const options = ["--target", llama.target, "--profile", profile, "--out", store, "--quiet"];
    if (existsSync(profile)) await mustRun([...PRECOMPILER, llama.library, ...options]);
    const command = [...serverOf(llama, each, launcherOptions), ...ON_GPU];
    return runTraced(command, { ZLUDA_STORE: store, ZLUDA_RECORD: profile, ...env }, generateAll);
  };
  const cache = scratchTree();
  const first = await attempt({ XDG_CACHE_HOME: cache, ZLUDA_JIT: "" });
  return readdirSync(cache).length === 0 ? first : attempt({ XDG_CACHE_HOME: scratchTree(), ZLUDA_JIT: "0" });
}

async function generateAll(generate: Generate): Promise<Continuation[]> {
  const runs = [];
  for (const prompt of PROMPTS) runs.push({ prompt, steps: await generate(prompt, GENERATED_TOKENS) });
  return runs;
}

/** The CPU is given the GPU's tokens, so that a near tie which falls the other way spoils no later step. */
async function follow(generate: Generate, onGpu: readonly Continuation[]): Promise<(Continuation & PromptRun)[]> {
  const runs = [];
  for (const { prompt, steps } of onGpu) {
    const expected = [];
    for (let count = 0; count < GENERATED_TOKENS; count++) {
      expected.push(...(await generate([...prompt, ...steps.slice(0, count).map(({ token }) => token)], 1)));
    }
    const [reordered] = await generate([...prompt.slice(0, -1).reverse(), ...prompt.slice(-1)], 1);
    runs.push({ prompt, steps, expected, reordered });
  }
  return runs;
}

async function runTraced<T>(
  command: Command,
  env: NodeJS.ProcessEnv,
  use: (generate: Generate) => Promise<T>,
): Promise<TracedRun<T>> {
  const traces = scratchTree();
  const run = await withServer(command, { ...env, ZLUDA_LOG_DIR: traces }, use);
  return { ...run, ...readTrace(readFileSync(join(traces, "llama-server/log.txt"), "utf8")) };
}
