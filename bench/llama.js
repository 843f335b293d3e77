// npm run llama -- DIR [--target GFX] [--case NAME]... | [--time [--full]]
// Runs an unmodified llama.cpp in the simulator, and prints the tables of docs/llama-cpp.md. DIR keeps the download.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { buildNative } from "../dist/scripts/setup/native.js";
import { say, SetupError, setUp } from "../dist/scripts/setup/commands.js";
import { conclude } from "../dist/scripts/test-runner.js";
import { CASES, GENERATED_TOKENS, PROMPTS } from "./llama/cases.js";
import { fromUser } from "./packages.js";

const USAGE = `usage: npm run llama -- DIR [--target GFX] [--case NAME]...
       npm run llama -- DIR [--target GFX] --time [--full]
The cases are ${Object.keys(CASES).join(", ")}.`;
const OPTIONS = {
  target: { type: "string", default: "gfx1100" },
  case: { type: "string", multiple: true },
  time: { type: "boolean" },
  full: { type: "boolean" },
};

function readArguments() {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    const { target, time, full, case: cases = Object.keys(CASES) } = values;
    const isValid = cases.every((name) => Object.hasOwn(CASES, name)) && (time ? !values.case : !full);
    if (isValid && positionals.length === 1) return { directory: fromUser(positionals[0]), target, cases, time, full };
  } catch (error) {
    say(error.message);
  }
  throw new SetupError(USAGE);
}

const printRow = (...cells) => console.log(`| ${cells.join(" | ")} |`);

function printHead(...columns) {
  printRow(...columns);
  printRow(...columns.map(() => "---"));
}

const percent = (fraction) => `${Number((100 * fraction).toPrecision(2))}%`;

async function check(llama, cases, kept) {
  const { checkCase } = await import("./llama/agreement.js");
  const counts = { passed: 0, failed: 0 };
  const used = new Set();
  printHead("Case", "Kernels", "Same greedy token", "Largest error", "Tolerance", "Prompt reversed");
  for (const name of cases) {
    const verdict = await checkCase(llama, name, kept).catch((error) => ({ faults: [error.message] }));
    const { kernels, sameTokens, error, control, faults } = verdict;
    if (kernels) {
      const same = `${sameTokens} of ${PROMPTS.length * GENERATED_TOKENS}`;
      printRow(name, kernels.size, same, ...[error, CASES[name].tolerance, control].map(percent));
      kernels.forEach((kernel) => used.add(kernel));
    }
    for (const fault of faults) console.log(`FAIL ${name}: ${fault}`);
    counts[faults.length > 0 ? "failed" : "passed"]++;
  }
  console.log(`${used.size} kernels were launched in all`);
  conclude(counts);
}

async function time(llama, withFull) {
  const { timeFirstToken } = await import("./llama/first-token.js");
  printHead(
    "Precompiling",
    "Kernels precompiled",
    "Compiled on a miss",
    "Precompiling, s",
    "Start to first token, s",
    "In all, s",
  );
  for await (const { way, precompiled, missed, precompiling, running } of timeFirstToken(llama, { withFull })) {
    printRow(
      way,
      precompiled,
      missed,
      ...[precompiling, running, precompiling + running].map((seconds) => seconds.toFixed(1)),
    );
  }
}

await setUp(async () => {
  const { directory, target, cases, ...options } = readArguments();
  const { findTarget } = await import("../dist/amdgpu-backend/targets.js");
  if (!findTarget(target)) throw new SetupError(`there is no target named ${target}`);
  const { installTools, TO_RUN } = await import("../dist/scripts/setup/tools.js");
  installTools(TO_RUN);
  buildNative();

  const { Installation } = await import("./llama/installation.js");
  const llama = new Installation(directory, target);
  await (options.time ? time(llama, options.full) : check(llama, cases, join(directory, "llama.cpp-kept")));
});
