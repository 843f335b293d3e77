// The real CUDA packages of corpus.tsv, and how to get them.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { downloadOnce, ROOT, say, SetupError, succeeds } from "../dist/scripts/setup/commands.js";

/** npm runs scripts in the checkout, but a path is relative to where the command was typed. */
export const fromUser = (path) => resolve(process.env.INIT_CWD ?? ".", path);

export function readTable(file = join(ROOT, "bench/corpus.tsv")) {
  if (!existsSync(file)) throw new SetupError(`${file} does not exist`);
  const lines = readFileSync(file, "utf8").trim().split(/\r?\n/);
  const [header, ...rows] = lines.map((line) => line.split("\t"));
  return rows.map((row) => Object.fromEntries(header.map((name, column) => [name, row[column]])));
}

/** The package's folder under `directory`, downloaded if it is not there. Needs the TypeScript built. */
export async function getPackage(row, directory) {
  const { createCondaPrefix } = await import("../dist/scripts/setup/tools.js");
  return downloadOnce(join(directory, row.name), (target) => download(row, target, createCondaPrefix));
}

function download({ registry, spec }, directory, createCondaPrefix) {
  // These builds ask for an NVIDIA driver at least as new as they are, which reading them does not need.
  if (registry !== "npm") return createCondaPrefix(directory, [spec], { CONDA_OVERRIDE_CUDA: "13.2" });
  say(`downloading ${spec} with npm`);
  mkdirSync(directory, { recursive: true });
  if (!succeeds(["npm", "pack", "--silent", spec], { cwd: directory })) throw new SetupError(`cannot download ${spec}`);
  const [tarball] = readdirSync(directory);
  execFileSync("tar", ["-xzf", tarball], { cwd: directory });
  rmSync(join(directory, tarball));
}
