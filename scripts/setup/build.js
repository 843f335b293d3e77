// Brings dist/ and build/ up to date, and takes next to no time when they are.
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readJson, ROOT, say, SetupError, succeeds } from "./commands.js";

const DIST = join(ROOT, "dist");
/** What tsc needs to recompile only what changed. */
const BUILD_INFO = ".tsbuildinfo";
/** The sources as they were at the last good build. Starting tsc only to learn that nothing changed takes seconds. */
const STAMP = ".sources";

export function buildTypeScript() {
  const sources = readJson("tsconfig.json")
    .include.flatMap((folder) => filesIn(join(ROOT, folder)).map((file) => join(folder, file)))
    .filter((file) => file.endsWith(".ts"));
  const outputs = sources
    .filter((file) => !file.endsWith(".d.ts"))
    .flatMap((file) => [file.replace(/ts$/, "js"), file.replace(/ts$/, "d.ts")]);

  const wanted = new Set([...outputs, BUILD_INFO, STAMP]);
  for (const file of filesIn(DIST)) if (!wanted.has(file)) rmSync(join(DIST, file));

  const stamp = [...sources, "tsconfig.json", "package-lock.json"].map(describe).join("\n");
  const complete = outputs.every((file) => existsSync(join(DIST, file)));
  if (complete && existsSync(join(DIST, STAMP)) && readFileSync(join(DIST, STAMP), "utf8") === stamp) return;

  say("compiling TypeScript");
  rmSync(join(DIST, STAMP), { force: true });
  // tsc trusts its record, and would not write a deleted output again.
  if (!complete) rmSync(join(DIST, BUILD_INFO), { force: true });
  const tsc = [process.execPath, "node_modules/typescript/bin/tsc"];
  if (!succeeds([...tsc, "--incremental", "--tsBuildInfoFile", join(DIST, BUILD_INFO)])) {
    throw new SetupError("the TypeScript sources do not compile; see above");
  }
  for (const command of Object.values(readJson("package.json").bin)) {
    if (existsSync(join(ROOT, command))) chmodSync(join(ROOT, command), 0o755);
  }
  writeFileSync(join(DIST, STAMP), stamp);
}

export function buildNative(...flags) {
  if (!succeeds([process.execPath, "scripts/build-native.js", ...flags])) {
    throw new SetupError("the C sources do not compile; see above");
  }
}

function filesIn(folder) {
  if (!existsSync(folder)) return [];
  const files = readdirSync(folder, { recursive: true });
  return files.filter((file) => statSync(join(folder, file), { throwIfNoEntry: false })?.isFile()).sort();
}

function describe(file) {
  const { size, mtimeMs } = statSync(join(ROOT, file));
  return `${file} ${size} ${mtimeMs}`;
}
