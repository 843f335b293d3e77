// Runs a case precompiled in the simulator, and again on llama.cpp's CPU backend.
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchTree } from "../../test/support/scratch.js";
import { PRECOMPILER } from "../measure.js";
import { mustRun } from "../runs.js";
import { CASES, GENERATED_TOKENS, ON_CPU, ON_GPU, PROMPTS } from "./cases.js";
import { withServer } from "./server.js";
import { compare, offloadFaults, readTrace } from "./verdict.js";

/** `kept` is a folder for the store and each case's profile, which spare later runs most of the compiling. */
export async function checkCase(llama, name, kept) {
  const { weights, args, uses, tolerance } = CASES[name];
  const settings = ["--model", llama.model(weights), ...args];
  mkdirSync(kept, { recursive: true });
  const gpu = await runPrecompiled(llama, settings, join(kept, "store"), join(kept, `${name}.profile`));
  const cpu = await followOnCpu(llama, settings, gpu.result);

  const verdicts = cpu.result.map((run) => compare(run, tolerance));
  return {
    kernels: gpu.kernels,
    error: Math.max(...verdicts.map(({ error }) => error)),
    control: Math.min(...verdicts.map(({ control }) => control)),
    sameTokens: verdicts.reduce((total, { sameTokens }) => total + sameTokens, 0),
    faults: [
      ...offloadFaults(gpu, uses),
      ...(cpu.kernels.size > 0 ? ["the reference launched kernels"] : []),
      ...verdicts.flatMap(({ faults }, index) =>
        faults.map((fault) => `after ${PROMPTS[index].length} tokens, ${fault}`),
      ),
    ],
  };
}

/** A run that had to compile something only serves to complete the profile. */
async function runPrecompiled(llama, settings, store, profile) {
  const attempt = async ({ mayCompile }) => {
    const options = ["--target", llama.target, "--profile", profile, "--out", store, "--quiet"];
    if (existsSync(profile)) await mustRun([...PRECOMPILER, llama.library, ...options]);
    const cache = scratchTree();
    const variables = {
      ZLUDA_STORE: store,
      ZLUDA_RECORD: profile,
      XDG_CACHE_HOME: cache,
      ZLUDA_JIT: mayCompile ? "" : "0",
    };
    const run = await runTraced(llama, [...settings, ...ON_GPU], variables, generateAll);
    return { ...run, hasCompiled: readdirSync(cache).length > 0 };
  };
  const first = await attempt({ mayCompile: true });
  return first.hasCompiled ? attempt({ mayCompile: false }) : first;
}

async function generateAll(generate) {
  const runs = [];
  for (const prompt of PROMPTS) runs.push(await generate(prompt, GENERATED_TOKENS));
  return runs;
}

/** The CPU is given the GPU's tokens, so that a near tie which falls the other way spoils no later step. */
function followOnCpu(llama, settings, gpuRuns) {
  return runTraced(llama, [...settings, ...ON_CPU], {}, async (generate) => {
    const runs = [];
    for (const [index, prompt] of PROMPTS.entries()) {
      const steps = gpuRuns[index];
      const expected = [];
      for (let count = 0; count < GENERATED_TOKENS; count++) {
        expected.push(...(await generate([...prompt, ...steps.slice(0, count).map(({ token }) => token)], 1)));
      }
      const [reordered] = await generate([...prompt.slice(0, -1).reverse(), prompt.at(-1)], 1);
      runs.push({ steps, expected, reordered });
    }
    return runs;
  });
}

async function runTraced(llama, args, env, use) {
  const traces = scratchTree();
  const command = [...llama.command("llama-server", ["--zluda-trace"]), ...args];
  const run = await withServer(command, { ...env, ZLUDA_LOG_DIR: traces }, use);
  return { ...run, ...readTrace(readFileSync(join(traces, "llama-server/log.txt"), "utf8")) };
}
