// The real CUDA packages of corpus.tsv, and how to get them.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { downloadOnce, ROOT, say, SetupError, succeeds } from "../scripts/setup/commands.js";
import { createCondaPrefix } from "../scripts/setup/tools.js";
import { readLines } from "../support/text.js";

/** A row of the table, by column. */
export interface CorpusPackage {
  readonly name: string;
  readonly registry: string;
  readonly spec: string;
  readonly fatbins: string;
  readonly fatbins_without_ptx: string;
  readonly kernels: string;
  readonly targets?: string;
}

/** What is wrong with a package, if anything, and what was measured. */
export interface PackageResult {
  readonly faults: readonly string[];
  readonly figures: string;
}

/** npm runs scripts in the checkout, but a path is relative to where the command was typed. */
export const fromUser = (path: string): string => resolve(process.env.INIT_CWD ?? ".", path);

export function readTable(file = join(ROOT, "bench/corpus.tsv")): CorpusPackage[] {
  if (!existsSync(file)) throw new SetupError(`${file} does not exist`);
  const lines = readLines(file, "the table").filter((line) => line.trim() !== "");
  const [header = [], ...rows] = lines.map((line) => line.trim().split("\t"));
  const byColumn = (row: string[]): object => Object.fromEntries(header.map((name, column) => [name, row[column]]));
  return rows.map(byColumn) as CorpusPackage[];
}

export function corpusPackage(name: string, table = readTable()): CorpusPackage {
  const row = table.find((each) => each.name === name);
  if (!row) throw new SetupError(`the table has no package named ${name}`);
  return row;
}

/** The package's folder under `directory`, downloaded if it is not there. */
export function getPackage(row: Pick<CorpusPackage, "name" | "registry" | "spec">, directory: string): string {
  const download = row.registry === "npm" ? downloadFromNpm : downloadFromConda;
  return downloadOnce(join(directory, row.name), (target) => download(target, row.spec));
}

export const PYTORCH = "pytorch=2.10.0=cuda129_mkl_py313_h623d66f_303";

/** A prefix in which PyTorch and XGBoost run. */
export function pythonWithFrameworks(directory: string): string {
  const specs = [PYTORCH, corpusPackage("libxgboost").spec, "numpy"];
  const download = (prefix: string): void => createCondaPrefix(prefix, specs, { CONDA_OVERRIDE_CUDA: "12.9" }, []);
  return downloadOnce(join(directory, "python-runnable"), download);
}

/** These builds ask for an NVIDIA driver at least as new as they are, which reading them does not need. */
export function downloadFromConda(directory: string, ...specs: string[]): void {
  createCondaPrefix(directory, specs, { CONDA_OVERRIDE_CUDA: "13.2" });
}

function downloadFromNpm(directory: string, spec: string): void {
  say(`downloading ${spec} with npm`);
  mkdirSync(directory, { recursive: true });
  const isPacked = succeeds(["npm", "pack", "--silent", spec], { cwd: directory });
  const [tarball] = readdirSync(directory);
  if (!isPacked || !tarball) throw new SetupError(`cannot download ${spec}`);
  execFileSync("tar", ["-xzf", tarball], { cwd: directory });
  rmSync(join(directory, tarball));
}
