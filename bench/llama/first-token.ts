// The time from an empty store to the first token, for each way of compiling.
import { join } from "node:path";
import { type Report, showStore } from "../../cli/index.js";
import { scratchTree } from "../../scripts/scratch.js";
import { mustRun } from "../measure.js";
import { PRECOMPILER } from "../programs.js";
import { COMMON_CASE, ON_GPU, PROMPTS } from "./cases.js";
import type { Installation } from "./installation.js";
import { withServer } from "./server.js";

interface FirstToken {
  readonly token: number;
  /** Seconds from the start of the process, so with loading the model and llama.cpp's own warm-up. */
  readonly running: number;
  /** Kernels that were compiled on a miss. */
  readonly missed: number;
}

interface Timing extends FirstToken {
  readonly way: string;
  /** Kernels, and the seconds that they took. */
  readonly precompiled: number;
  readonly precompiling: number;
}

/** Yields a row for each way. The run with no store records the profile, so it comes first. */
export async function* timeFirstToken(llama: Installation, withFull: boolean): AsyncGenerator<Timing> {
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
    yield { way, precompiled: (JSON.parse(stdout) as Report).totals.compiled, precompiling: wall, ...run };
  }
}

async function firstToken(llama: Installation, env: NodeJS.ProcessEnv): Promise<FirstToken> {
  const { weights, args } = COMMON_CASE;
  const command = [...llama.command("llama-server"), "--model", llama.model(weights), ...args, ...ON_GPU];
  const cache = scratchTree();
  const started = performance.now();
  const { result } = await withServer(command, { XDG_CACHE_HOME: cache, ZLUDA_JIT: "", ...env }, async (generate) => {
    const [{ token }] = await generate(PROMPTS[0], 1);
    return { token, running: (performance.now() - started) / 1000 };
  });
  return { ...result, missed: kernelsIn(join(cache, "zluda_precompile/store")) };
}

function kernelsIn(store: string): number {
  const modules = showStore([], { out: store }).stores.flatMap(({ modules }) => modules);
  return modules.flatMap(({ targets }) => targets).reduce((sum, { kernels }) => sum + kernels, 0);
}
