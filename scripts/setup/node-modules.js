// Installs the npm packages.
import { cpSync, existsSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { readJson, ROOT, say, SetupError, succeeds } from "./commands.js";

export function installNodeModules() {
  const isInstalled = ([path, { version, optional }]) =>
    !path ||
    optional ||
    (existsSync(join(ROOT, path, "package.json")) && readJson(`${path}/package.json`).version === version);
  if (Object.entries(readJson("package-lock.json").packages).every(isInstalled)) return;

  say("installing the npm packages with `npm ci`");
  npmCi(ROOT, "--include=dev");
}

/**
 * To install from git, npm runs `npm install` in a temporary clone. It passes `--global` on to that, which then puts a
 * link to the clone in the package's place, and the clone is deleted. So put back a directory, with its dependencies.
 */
export function mendGlobalGitInstall() {
  const { npm_config_global_prefix: prefix, npm_config_cache: cache, _PACOTE_NO_PREPARE_: nested } = process.env;
  if (nested || !prefix || !cache || !existsSync(cache) || !ROOT.startsWith(realpathSync(cache) + sep)) return;
  const place = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", readJson("package.json").name);
  if (!existsSync(place) || realpathSync(place) !== realpathSync(ROOT)) return;
  unlinkSync(place);
  for (const file of ["package.json", "package-lock.json"]) cpSync(join(ROOT, file), join(place, file));
  npmCi(place, "--omit=dev");
}

function npmCi(directory, selection) {
  // These undo what an outer `npm install --global` or `npm pack --dry-run` passes down in the environment.
  const here = ["--global=false", "--location=project", "--dry-run=false", `--prefix=${directory}`];
  const npm = process.env.npm_execpath?.endsWith("npm-cli.js") ? [process.execPath, process.env.npm_execpath] : ["npm"];
  if (!succeeds([...npm, "ci", selection, "--ignore-scripts", "--no-audit", "--no-fund", ...here])) {
    throw new SetupError(`could not install the npm packages. With a network, run this in ${directory}:\n  npm ci`);
  }
}
