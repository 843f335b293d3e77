import { cpSync, existsSync, realpathSync, unlinkSync } from "node:fs";
import { join, sep } from "node:path";
import { IS_WINDOWS } from "../../support/platform.js";
import { PACKAGE, ROOT, SetupError, succeeds } from "./commands.js";

/**
 * To install from git, npm runs `npm install` in a temporary clone. It passes `--global` on to that, which then puts a
 * link to the clone in the package's place, and the clone is deleted. So put back a directory, with its dependencies.
 */
export function mendGlobalGitInstall(): void {
  const { npm_config_global_prefix: prefix, npm_config_cache: cache, npm_execpath: npm } = process.env;
  if (process.env._PACOTE_NO_PREPARE_ || !prefix || !cache || !npm) return;
  if (!existsSync(cache) || !ROOT.startsWith(realpathSync(cache) + sep)) return;
  const place = join(prefix, IS_WINDOWS ? "" : "lib", "node_modules", PACKAGE.name);
  if (!existsSync(place) || realpathSync(place) !== realpathSync(ROOT)) return;

  unlinkSync(place);
  for (const file of ["package.json", "package-lock.json"]) cpSync(join(ROOT, file), join(place, file));
  const here = ["--global=false", "--location=project", "--dry-run=false", `--prefix=${place}`];
  if (!succeeds([process.execPath, npm, "ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund", ...here])) {
    throw new SetupError(`could not install the npm packages. With a network, run this in ${place}:\n  npm ci`);
  }
}
