// The time from an empty store to the first token, for each way of compiling.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchTree } from "../../test/support/scratch.js";
import { PRECOMPILER } from "../measure.js";
import { mustRun } from "../runs.js";
import { ON_GPU } from "./agreement.js";
import { CASES, PROMPTS } from "./cases.js";
import { withServer } from "./server.js";

/** What most people run. */
const { weights, args } = CASES["q4_k-flash"];

/** Yields a row for each way. The run with no store records the profile, so it always comes first. */
export async function* timeFirstToken(llama, { withFull }) {
  const profile = join(scratchTree(), "profile");
  const missed = await firstToken(llama, { ZLUDA_RECORD: profile });
  const kernels = new Set(readFileSync(profile, "utf8").match(/ name=.*/g)).size;
  yield { way: "None", kernels, precompiling: 0, running: missed.seconds };

  const ways = { "With a profile": ["--profile", profile], ...(withFull && { Full: [] }) };
  for (const [way, options] of Object.entries(ways)) {
    const store = join(scratchTree(), "store");
    const command = [...PRECOMPILER, llama.library, "--target", llama.target, "--out", store, "--json", ...options];
    const { wall, stdout } = await mustRun(command);
    const run = await firstToken(llama, { ZLUDA_STORE: store, ZLUDA_JIT: "0" });
    if (run.token !== missed.token) throw new Error(`${way}: the token is ${run.token}, not ${missed.token}`);
    yield { way, kernels: JSON.parse(stdout).totals.compiled, precompiling: wall, running: run.seconds };
  }
}

/** From the start of the process, so with loading the model and llama.cpp's own warm-up. */
async function firstToken(llama, env) {
  const command = [...llama.command("llama-server"), "--model", llama.model(weights), ...args, ...ON_GPU];
  const started = performance.now();
  const { result } = await withServer(command, { XDG_CACHE_HOME: scratchTree(), ...env }, async (generate) => {
    const [{ token }] = await generate(PROMPTS[0], 1);
    return { token, seconds: (performance.now() - started) / 1000 };
  });
  return result;
}
