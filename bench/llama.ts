// npm run llama -- DIR [--target GFX] [--case NAME]... | [--real-hip] | [--time [--full]]
// Runs an unmodified llama.cpp in the simulator, and prints the tables of docs/llama-cpp.md. DIR keeps the download.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { findTarget } from "../amdgpu-backend/targets.js";
import { buildNative } from "../scripts/native/linux.js";
import { say, setUp, SetupError } from "../scripts/setup/commands.js";
import { installTools, TO_RUN } from "../scripts/setup/tools.js";
import { conclude, type Counts } from "../scripts/test-runner.js";
import { checkCase } from "./llama/agreement.js";
import { type Case, CASES, GENERATED_TOKENS, GROWING_CASE, PROMPTS } from "./llama/cases.js";
import { timeFirstToken } from "./llama/first-token.js";
import { Installation } from "./llama/installation.js";
import { compareHips } from "./llama/real-hip.js";
import { tableHead, tableRow } from "./markdown.js";
import { fromUser } from "./packages.js";

const USAGE = `usage: npm run llama -- DIR [--target GFX] [--case NAME]...
       npm run llama -- DIR [--target GFX] --real-hip
       npm run llama -- DIR [--target GFX] --time [--full]
The cases are ${CASES.map(({ name }) => name).join(", ")}.`;
const OPTIONS = {
  target: { type: "string", default: "gfx1100" },
  case: { type: "string", multiple: true },
  "real-hip": { type: "boolean", default: false },
  time: { type: "boolean", default: false },
  full: { type: "boolean", default: false },
} as const;

interface Arguments {
  readonly directory: string;
  readonly target: string;
  readonly cases: readonly Case[];
  readonly realHip: boolean;
  readonly time: boolean;
  readonly full: boolean;
}

function readArguments(): Arguments {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    const { target, time, full, case: names, "real-hip": realHip } = values;
    const [directory, ...extra] = positionals;
    const cases = names?.map((name) => CASES.find((each) => each.name === name)) ?? CASES;
    const isValid =
      directory !== undefined && extra.length === 0 && (time ? !realHip : !full) && !(names && (time || realHip));
    if (isValid && cases.every((each) => each !== undefined)) {
      return { directory: fromUser(directory), target, cases, realHip, time, full };
    }
  } catch (error) {
    say((error as Error).message);
  }
  throw new SetupError(USAGE);
}

const percent = (fraction: number): string => `${Number((100 * fraction).toPrecision(2))}%`;

/** `run` gives a case's faults. */
async function countFaults(cases: readonly Case[], run: (each: Case) => Promise<readonly string[]>): Promise<Counts> {
  const counts = { passed: 0, failed: 0 };
  for (const each of cases) {
    const faults = await run(each).catch((error: unknown) => [(error as Error).message]);
    for (const fault of faults) console.log(`FAIL ${each.name}: ${fault}`);
    counts[faults.length > 0 ? "failed" : "passed"]++;
  }
  return counts;
}

async function check(llama: Installation, cases: readonly Case[], kept: string): Promise<void> {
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
  const counts = await countFaults(cases, run);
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
  const kept = join(directory, "llama.cpp-kept");
  if (options.time) await time(llama, options.full);
  else if (options.realHip) conclude(await countFaults([GROWING_CASE], (each) => compareHips(llama, each, kept)));
  else await check(llama, cases, kept);
});
