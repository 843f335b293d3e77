// npm run corpus -- DIR [--compile] [--table FILE] [--only NAME]...
// Checks `--list --json` on real CUDA packages against known counts, and the memory that it takes. With --compile it
// compiles them instead, and prints the table of docs/corpus.md. A package that is not yet in DIR/NAME is downloaded.
import { spawnSync } from "node:child_process";
import { parseArgs } from "node:util";
import type { ScanReport } from "../cli/index.js";
import { say, setUp, SetupError } from "../scripts/setup/commands.js";
import { installTools, TO_COMPILE } from "../scripts/setup/tools.js";
import { conclude } from "../scripts/test-runner.js";
import { compilePackage, TABLE_HEAD } from "./compile-package.js";
import { type CorpusPackage, corpusPackage, fromUser, getPackage, type PackageResult, readTable } from "./packages.js";
import { PRECOMPILER_SCRIPT } from "./programs.js";

const USAGE = "usage: npm run corpus -- DIR [--compile] [--table FILE] [--only NAME]...";
const OPTIONS = {
  compile: { type: "boolean" },
  table: { type: "string" },
  only: { type: "string", multiple: true },
} as const;
const MEMORY_LIMIT_MB = 500;
/** Each total of the report, and its column in the table. */
const COLUMNS = [
  ["fatbins", "fatbins"],
  ["fatbinsWithoutPtx", "fatbins_without_ptx"],
  ["kernels", "kernels"],
] as const;

function readArguments(): { directory: string; compile?: boolean; table?: string; only?: string[] } {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    const [directory, ...extra] = positionals;
    if (directory !== undefined && extra.length === 0) return { ...values, directory: fromUser(directory) };
  } catch (error) {
    say((error as Error).message);
  }
  throw new SetupError(USAGE);
}

function check(row: CorpusPackage, directory: string): PackageResult {
  const command = ["--import", new URL("peak-memory.js", import.meta.url).href, PRECOMPILER_SCRIPT];
  const started = performance.now();
  const run = spawnSync(process.execPath, [...command, directory, "--list", "--json"], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  if (run.status !== 0)
    return { faults: [`exit status ${String(run.status ?? run.signal)}\n${run.stderr}`], figures: "" };

  const { totals } = JSON.parse(run.stdout) as ScanReport;
  const megabytes = Math.round(Number.parseInt(run.output[3] ?? "") / 1e6);
  const faults = COLUMNS.filter(([total, column]) => totals[total] !== Number(row[column])).map(
    ([total, column]) => `${total} is ${totals[total]}, not ${row[column]}`,
  );
  if (!(megabytes < MEMORY_LIMIT_MB)) faults.push(`peak memory is not under ${MEMORY_LIMIT_MB} MB`);
  return { faults, figures: `${totals.fatbins} fatbins, ${totals.kernels} kernels, ${seconds} s, ${megabytes} MB` };
}

await setUp(async () => {
  const { directory, compile, table, only } = readArguments();
  const rows = readTable(table && fromUser(table));
  const chosen = only?.map((name) => corpusPackage(name, rows)) ?? rows;
  if (compile) {
    installTools(TO_COMPILE);
    console.log(TABLE_HEAD);
  }

  const counts = { passed: 0, failed: 0 };
  for (const row of rows.filter((each) => chosen.includes(each))) {
    const folder = getPackage(row, directory);
    const { faults, figures } = compile ? await compilePackage(row, folder) : check(row, folder);
    const line = compile ? figures : `${faults.length > 0 ? "FAIL" : "ok  "} ${row.name.padEnd(18)}${figures}`;
    console.log([line, ...faults].join("\n     "));
    counts[faults.length > 0 ? "failed" : "passed"]++;
  }
  conclude(counts);
});
