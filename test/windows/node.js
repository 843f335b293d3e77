// The package as a user on Windows has it, with Node for Windows on the PATH.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { WINDOWS } from "../../dist/scripts/native/windows.js";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { windowsNode } from "../../dist/scripts/setup/windows.js";
import { environment, folder, output, windowsPath } from "./wine.js";

/** What npm puts on the PATH. */
export const NPM_PREFIX = folder("Zoë Smith/npm");
export const PACKAGE = join(NPM_PREFIX, "node_modules/zluda_precompile");
export const NODE = windowsNode();
export const installed = (name) => join(PACKAGE, "build/windows", name);
export const PRECOMPILER = installed("zluda_precompile.exe");

for (const name of [
  "package.json",
  "package-lock.json",
  "dist",
  "runtime-shim/libraries/libraries.json",
  "scripts/stand-ins.js",
]) {
  cpSync(join(ROOT, name), join(PACKAGE, name), { recursive: true });
}
cpSync(WINDOWS, installed(""), { recursive: true });
const flags = [
  "--omit=dev",
  "--os=win32",
  "--cpu=x64",
  "--ignore-scripts",
  "--no-audit",
  "--no-fund",
  "--prefer-offline",
];
execFileSync("npm", ["ci", ...flags, "--prefix", PACKAGE], { cwd: PACKAGE, stdio: "pipe" });

output([NODE, windowsPath(join(PACKAGE, "scripts/stand-ins.js"))]);

environment.WINEPATH = windowsPath(dirname(NODE));
