// One row of the table in docs/corpus.md.
import { rmSync } from "node:fs";
import type { Failure, Report } from "../cli/index.js";
import { scratchTree } from "../scripts/scratch.js";
import { tableHead, tableRow } from "./markdown.js";
import { measure } from "./measure.js";
import type { CorpusPackage, PackageResult } from "./packages.js";
import { PRECOMPILER } from "./programs.js";

const WORKER_LIMIT_MB = 2000;

export const TABLE_HEAD = tableHead(
  "Package",
  "Kernels",
  "Targets",
  "Ready",
  "Failed",
  "CPU minutes",
  "Largest worker, MB",
);

/** No compiler could do anything with a call to a function that the package defines nowhere. */
const isExcused = ({ code, message }: Failure): boolean =>
  code === "undefined-symbol" && /^a call to .*, which is not defined/.test(message);

export async function compilePackage(
  { name, targets = "gfx1100" }: CorpusPackage,
  directory: string,
): Promise<PackageResult> {
  const store = scratchTree();
  const run = await measure([...PRECOMPILER, directory, "--target", targets, "--out", store, "--json"]);
  rmSync(store, { recursive: true });
  if (!run.stdout) return { faults: [`exit status ${String(run.status)}`], figures: tableRow(name) };

  const { totals, failures, problems } = JSON.parse(run.stdout) as Report;
  const faults = [
    ...new Set([...failures.filter((each) => !isExcused(each)), ...problems].map(({ message }) => message)),
  ];
  if (run.childMegabytes >= WORKER_LIMIT_MB) faults.push(`a worker is not under ${WORKER_LIMIT_MB} MB`);
  const counts = [totals.kernels, targets.replaceAll(",", ", "), totals.compiled + totals.cached, totals.failed];
  return { faults, figures: tableRow(name, ...counts, (run.cpu / 60).toFixed(1), Math.round(run.childMegabytes)) };
}
