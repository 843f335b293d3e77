// The package as `npm pack` makes it, cut down to some files and no dependencies, so that it installs in a moment.
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { scratchTree } from "../support/scratch.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const MANIFEST = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

export const NPM_FLAGS = ["--offline", "--no-audit", "--no-fund", "--no-update-notifier"];

export function npm(cwd, ...args) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(?:npm_|ZLUDA_NATIVE_DIR)/.test(name));
  const options = { cwd, env: Object.fromEntries(inherited), encoding: "utf8", stdio: "pipe" };
  return execFileSync("npm", [...args, ...NPM_FLAGS, "--cache", scratchTree()], options).trim();
}

/** `paths` are relative to the checkout, and `more` has further files by name. */
export function archiveOf(paths, more = {}) {
  const { name, version, type, bin, files, scripts } = MANIFEST;
  const manifest = { name, version, type, bin, files, scripts: { preinstall: scripts.preinstall } };
  const folder = scratchTree({ "package.json": JSON.stringify(manifest), ...more });
  for (const path of ["scripts/linker-names.js", "scripts/stand-ins.js", ...paths])
    cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  return join(folder, npm(folder, "pack"));
}
