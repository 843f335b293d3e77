// The time from an empty store to the first token, for each way of compiling.
import { join } from "node:path";
import { showStore } from "../../dist/cli/index.js";
import { scratchTree } from "../../test/support/scratch.js";
import { PRECOMPILER } from "../measure.js";
import { mustRun } from "../runs.js";
import { CASES, ON_GPU, PROMPTS } from "./cases.js";
import { withServer } from "./server.js";

/** What most people run. */
const { weights, args } = CASES["q4_k-flash"];

/** Yields a row for each way. The run with no store records the profile, so it comes first. */
export async function* timeFirstToken(llama, { withFull }) {
  const profile = join(scratchTree(), "profile");
  const first = await firstToken(llama, { ZLUDA_STORE: "", ZLUDA_RECORD: profile });
  yield { way: "None", precompiled: 0, precompiling: 0, ...first };

  const ways = { "With a profile": ["--profile", profile], ...(withFull && { Full: [] }) };
  for (const [way, options] of Object.entries(ways)) {
    const store = join(scratchTree(), "store");
    const command = [...PRECOMPILER, llama.library, "--target", llama.target, "--out", store, "--json", "--quiet"];
    const { wall, stdout } = await mustRun([...command, ...options]);
    const run = await firstToken(llama, { ZLUDA_STORE: store });
    if (run.token !== first.token) throw new Error(`${way}: the token is ${run.token}, not ${first.token}`);
    yield { way, precompiled: JSON.parse(stdout).totals.compiled, precompiling: wall, ...run };
  }
}

/** From the start of the process, so with loading the model and llama.cpp's own warm-up. */
async function firstToken(llama, env) {
  const command = [...llama.command("llama-server"), "--model", llama.model(weights), ...args, ...ON_GPU];
  const cache = scratchTree();
  const started = performance.now();
  const { result } = await withServer(command, { XDG_CACHE_HOME: cache, ZLUDA_JIT: "", ...env }, async (generate) => {
    const [{ token }] = await generate(PROMPTS[0], 1);
    return { token, running: (performance.now() - started) / 1000 };
  });
  return { ...result, missed: kernelsIn(join(cache, "zluda_precompile/store")) };
}

function kernelsIn(store) {
  const modules = showStore([], { out: store }).stores.flatMap(({ modules }) => modules);
  return modules.flatMap(({ targets }) => targets).reduce((sum, { kernels }) => sum + kernels, 0);
}
