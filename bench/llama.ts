// npm run llama -- DIR [--target GFX] [--case NAME]... | [--time [--full]]
// Runs an unmodified llama.cpp in the simulator, and prints the tables of docs/llama-cpp.md. DIR keeps the download.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findTarget } from "../amdgpu-backend/targets.js";
import { buildNative } from "../scripts/native/linux.js";
import { say, setUp, SetupError } from "../scripts/setup/commands.js";
import { installTools, TO_RUN } from "../scripts/setup/tools.js";
import { conclude } from "../scripts/test-runner.js";
import { checkCase } from "./llama/agreement.js";
import { type Case, CASES, GENERATED_TOKENS, PROMPTS } from "./llama/cases.js";
import { timeFirstToken } from "./llama/first-token.js";
import { Installation } from "./llama/installation.js";
import { tableHead, tableRow } from "./markdown.js";
import { fromUser } from "./packages.js";

const USAGE = `usage: npm run llama -- DIR [--target GFX] [--case NAME]...
       npm run llama -- DIR [--target GFX] --time [--full]
The cases are ${CASES.map(({ name }) => name).join(", ")}.`;
const OPTIONS = {
  target: { type: "string", default: "gfx1100" },
  case: { type: "string", multiple: true },
  time: { type: "boolean", default: false },
  full: { type: "boolean", default: false },
} as const;

function readArguments(): { directory: string; target: string; cases: readonly Case[]; time: boolean; full: boolean } {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    const { target, time, full, case: names } = values;
    const [directory, ...extra] = positionals;
    const cases = names?.map((name) => CASES.find((each) => each.name === name)) ?? CASES;
    const isValid = directory !== undefined && extra.length === 0 && (time ? !names : !full);
    if (isValid && cases.every((each) => each !== undefined)) {
      return { directory: fromUser(directory), target, cases, time, full };
    }
  } catch (error) {
    say((error as Error).message);
  }
  throw new SetupError(USAGE);
}

const percent = (fraction: number): string => `${Number((100 * fraction).toPrecision(2))}%`;

async function check(llama: Installation, cases: readonly Case[], kept: string): Promise<void> {
  const counts = { passed: 0, failed: 0 };
  const used = new Set<string>();

  /** Prints the case's row, and gives its faults. */
  async function run(each: Case): Promise<readonly string[]> {
    const { kernels, sameTokens, error, control, faults } = await checkCase(llama, each, kept);
    const same = `${sameTokens} of ${PROMPTS.length * GENERATED_TOKENS}`;
    console.log(tableRow(each.name, kernels.size, same, ...[error, each.tolerance, control].map(percent)));
    kernels.forEach((kernel) => used.add(kernel));
    return faults;
  }

  console.log(tableHead("Case", "Kernels", "Same greedy token", "Largest error", "Tolerance", "Prompt reversed"));
  for (const each of cases) {
    const faults = await run(each).catch((error: unknown) => [(error as Error).message]);
    for (const fault of faults) console.log(`FAIL ${each.name}: ${fault}`);
    counts[faults.length > 0 ? "failed" : "passed"]++;
  }
  console.log(`${used.size} kernels were launched in all`);
  conclude(counts);
}

async function time(llama: Installation, withFull: boolean): Promise<void> {
  const timeColumns = ["Precompiling, s", "Start to first token, s", "In all, s"];
  console.log(tableHead("Precompiling", "Kernels precompiled", "Compiled on a miss", ...timeColumns));
  for await (const { way, precompiled, missed, precompiling, running } of timeFirstToken(llama, withFull)) {
    const times = [precompiling, running, precompiling + running].map((seconds) => seconds.toFixed(1));
    console.log(tableRow(way, precompiled, missed, ...times));
  }
}

await setUp(async () => {
  const { directory, target, cases, ...options } = readArguments();
  if (!findTarget(target)) throw new SetupError(`there is no target named ${target}`);
  installTools(TO_RUN);
  buildNative();

  const llama = new Installation(directory, target);
  await (options.time ? time(llama, options.full) : check(llama, cases, join(directory, "llama.cpp-kept")));
});
