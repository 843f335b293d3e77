// One row of the table in docs/corpus.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measure, PRECOMPILER } from "./measure.js";

const WORKER_LIMIT_MB = 2000;
const COLUMNS = ["Package", "Kernels", "Targets", "Ready", "Failed", "CPU minutes", "Largest worker, MB"];

const tableRow = (cells) => `| ${cells.join(" | ")} |`;

export const TABLE_HEAD = [COLUMNS, COLUMNS.map(() => "---")].map(tableRow).join("\n");

/** No compiler could do anything with a call to a function that the package defines nowhere. */
const isExcused = ({ code, message }) => code === "undefined-symbol" && message.startsWith("a call to");

export async function compilePackage({ name, targets = "gfx1100" }, directory) {
  const store = mkdtempSync(join(tmpdir(), "zluda-corpus-"));
  const run = await measure([...PRECOMPILER, directory, "--target", targets, "--out", store, "--json"]);
  rmSync(store, { recursive: true });
  if (!run.stdout) return { faults: [`exit status ${run.status}`], figures: tableRow([name]) };

  const { totals, failures, problems } = JSON.parse(run.stdout);
  const faults = [
    ...new Set([...failures.filter((each) => !isExcused(each)), ...problems].map(({ message }) => message)),
  ];
  if (run.childMegabytes >= WORKER_LIMIT_MB) faults.push(`a worker is not under ${WORKER_LIMIT_MB} MB`);
  const counts = [totals.kernels, targets.replaceAll(",", ", "), totals.compiled + totals.cached, totals.failed];
  return { faults, figures: tableRow([name, ...counts, (run.cpu / 60).toFixed(1), Math.round(run.childMegabytes)]) };
}
