// npm run corpus -- DIR [--compile] [--table FILE] [--only NAME]...
// Checks `--list --json` on real CUDA packages against known counts, and the memory that it takes. With --compile it
// compiles them instead, and prints the table of docs/corpus.md. A package that is not yet in DIR/NAME is downloaded.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { readJson, ROOT, say, SetupError, setUp } from "../dist/scripts/setup/commands.js";
import { conclude } from "../dist/scripts/test-runner.js";
import { compilePackage, TABLE_HEAD } from "./compile-package.js";
import { fromUser, getPackage, readTable } from "./packages.js";

const USAGE = "usage: npm run corpus -- DIR [--compile] [--table FILE] [--only NAME]...";
const MEMORY_LIMIT_MB = 500;
/** The table's column for each total of the report. */
const COLUMNS = { fatbins: "fatbins", fatbinsWithoutPtx: "fatbins_without_ptx", kernels: "kernels" };

function readArguments() {
  const options = { compile: { type: "boolean" }, table: { type: "string" }, only: { type: "string", multiple: true } };
  try {
    const { values, positionals } = parseArgs({ options, allowPositionals: true });
    if (positionals.length === 1) return { ...values, directory: fromUser(positionals[0]) };
  } catch (error) {
    say(error.message);
  }
  throw new SetupError(USAGE);
}

function check(row, directory) {
  const probe = pathToFileURL(join(ROOT, "bench/peak-memory.js")).href;
  const command = ["--import", probe, join(ROOT, readJson("package.json").bin.zluda_precompile)];
  const started = performance.now();
  const run = spawnSync(process.execPath, [...command, directory, "--list", "--json"], {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  if (run.status !== 0) return { faults: [`exit status ${run.status ?? run.signal}\n${run.stderr}`], figures: "" };

  const { totals } = JSON.parse(run.stdout);
  const megabytes = Math.round(Number.parseInt(run.output[3]) / 1e6);
  const faults = Object.entries(COLUMNS)
    .filter(([total, column]) => totals[total] !== Number(row[column]))
    .map(([total, column]) => `${total} is ${totals[total]}, not ${row[column]}`);
  if (!(megabytes < MEMORY_LIMIT_MB)) faults.push(`peak memory is not under ${MEMORY_LIMIT_MB} MB`);
  return { faults, figures: `${totals.fatbins} fatbins, ${totals.kernels} kernels, ${seconds} s, ${megabytes} MB` };
}

await setUp(async () => {
  const { directory, compile, table, only } = readArguments();
  const rows = readTable(table && fromUser(table));
  const unknown = only?.find((name) => !rows.some((row) => row.name === name));
  if (unknown) throw new SetupError(`the table has no package named ${unknown}`);
  const { installTools, TO_COMPILE } = await import("../dist/scripts/setup/tools.js");
  if (compile) {
    installTools(TO_COMPILE);
    console.log(TABLE_HEAD);
  }

  const counts = { passed: 0, failed: 0 };
  for (const row of rows.filter(({ name }) => only?.includes(name) ?? true)) {
    const place = await getPackage(row, directory);
    const { faults, figures } = compile ? await compilePackage(row, place) : check(row, place);
    const line = compile ? figures : `${faults.length > 0 ? "FAIL" : "ok  "} ${row.name.padEnd(18)}${figures}`;
    console.log([line, ...faults].join("\n     "));
    counts[faults.length > 0 ? "failed" : "passed"]++;
  }
  conclude(counts);
});
