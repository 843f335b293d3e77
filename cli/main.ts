// Runs a command line of zluda_precompile: the only place that prints a result or chooses an exit status.
import { setFlagsFromString } from "node:v8";
import { CommanderError } from "commander";
import { parseArguments } from "./arguments.js";
import { COMMANDS } from "./commands.js";
import { BackendError, StoreError, ToolchainError, UsageError } from "./index.js";
import { formatJson, formatLines } from "./output/format.js";
import { ProgressDisplay } from "./output/progress.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const EXPECTED_ERRORS = [UsageError, ToolchainError, BackendError, StoreError];

// This process mostly passes buffers on, so V8's usual zeal in collecting and optimising costs more than it saves.
setFlagsFromString("--heap-growing-percent=400");
if (process.versions.node.startsWith("20.")) setFlagsFromString("--interrupt-budget=2000000 --no-parallel-scavenge");

const argv = process.argv.slice(2);
/**
 * --hook always exits with 0. It is looked for before parsing, so that not even a wrong option fails an installation.
 */
const isHook = argv.slice(0, argv.includes("--") ? argv.indexOf("--") : undefined).includes("--hook");
const interruption = new AbortController();

async function main(): Promise<number> {
  const args = parseArguments(argv);
  const display = new ProgressDisplay(args.quiet ?? false);
  const options = { ...args.options, signal: interruption.signal, onProgress: display.onProgress };
  try {
    const { report, errors, lines, isSummary } = await COMMANDS[args.mode]({ ...args, options });
    display.close();
    process.stderr.write(formatLines(errors));
    if (args.json) process.stdout.write(formatJson(report));
    if ((!args.quiet || !report.ok) && (!args.json || isSummary))
      (args.json ? process.stderr : process.stdout).write(formatLines(lines));
    return report.ok ? 0 : 1;
  } finally {
    display.close();
  }
}

function explain(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  let text = `internal error, please report it: ${error instanceof Error ? (error.stack ?? "") : String(error)}`;
  if (interruption.signal.aborted) text = "interrupted. What is stored is kept, and the next run goes on from there.";
  else if (EXPECTED_ERRORS.some((kind) => error instanceof kind)) text = (error as Error).message;
  process.stderr.write(formatLines(`zluda_precompile: ${text}`.split("\n")));
  return 2;
}

// A second signal finds no handler, and ends the process at once.
for (const signal of SIGNALS) process.once(signal, () => interruption.abort(signal));

let outputLost = false;
process.stderr.on("error", () => undefined);
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave early.
  if (error.code === "EPIPE" || outputLost) return;
  outputLost = true;
  process.stderr.write(formatLines([`zluda_precompile: cannot write the output: ${error.message}`]));
});

const status = await main().catch(explain);
process.on("exit", () => {
  if (isHook) return;
  process.exitCode = outputLost ? 2 : status;
  // Raising the signal again, instead of exiting, tells a calling shell to stop as well.
  if (interruption.signal.aborted && process.platform !== "win32")
    process.kill(process.pid, interruption.signal.reason as string);
});
