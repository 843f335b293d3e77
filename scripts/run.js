// `node scripts/run.js FILE.ts ARG...` runs a file of scripts/ or bench/, which Node 20 cannot do itself.
// It first installs the npm packages and brings dist/ up to date, so it can import neither, and is plain JavaScript.
import { spawnSync } from "node:child_process";
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const DIST = join(ROOT, "dist");
/** What tsc needs to recompile only what changed. */
const BUILD_INFO = join(DIST, ".tsbuildinfo");
/** The sources as they were at the last good build. Starting tsc only to learn that nothing changed takes seconds. */
const STAMP = join(DIST, ".sources");
const BUNDLES = join(DIST, "bundles");

const readJson = (file) => JSON.parse(readFileSync(join(ROOT, file), "utf8"));
const compiled = (source, extension = "js") => join(DIST, relative(ROOT, source)).replace(/ts$/, extension);

function fail(message) {
  console.error(`setup: ${message}`);
  process.exit(2);
}

/** Standard output is left to the script. */
function step(title, [command, ...args], failure) {
  console.error(`setup: ${title}`);
  if (spawnSync(command, args, { cwd: ROOT, stdio: ["inherit", 2, 2] }).status !== 0) fail(failure);
}

function filesIn(folder) {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true }).map((name) => join(folder, name)) : [];
  return paths.filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile()).sort();
}

function installPackages() {
  const isInstalled = ([path, { version, optional }]) =>
    !path ||
    optional ||
    (existsSync(join(ROOT, path, "package.json")) && readJson(`${path}/package.json`).version === version);
  if (Object.entries(readJson("package-lock.json").packages).every(isInstalled)) return;

  // These undo what an outer `npm install --global` or `npm pack --dry-run` passes down in the environment.
  const here = ["--global=false", "--location=project", "--dry-run=false", `--prefix=${ROOT}`];
  const npm = process.env.npm_execpath?.endsWith("npm-cli.js") ? [process.execPath, process.env.npm_execpath] : ["npm"];
  step(
    "installing the npm packages with `npm ci`",
    [...npm, "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", ...here],
    `could not install the npm packages. With a network, run this in ${ROOT}:\n  npm ci`,
  );
}

function compileTypeScript() {
  const sources = readJson("tsconfig.json")
    .include.flatMap((folder) => filesIn(join(ROOT, folder)))
    .filter((file) => file.endsWith(".ts"));
  const outputs = sources
    .filter((file) => !file.endsWith(".d.ts"))
    .flatMap((file) => [compiled(file), compiled(file, "d.ts")]);
  // tsc leaves the output of a deleted source, which would still be loaded with its folder.
  const wanted = new Set([...outputs, ...filesIn(BUNDLES), BUILD_INFO, STAMP]);
  for (const file of filesIn(DIST)) if (!wanted.has(file)) rmSync(file);

  const describe = (file) => `${relative(ROOT, file)} ${statSync(file).size} ${statSync(file).mtimeMs}`;
  const stamp = [...sources, join(ROOT, "tsconfig.json"), join(ROOT, "package-lock.json")].map(describe).join("\n");
  const isComplete = outputs.every(existsSync);
  if (isComplete && existsSync(BUNDLES) && existsSync(STAMP) && readFileSync(STAMP, "utf8") === stamp) return;

  rmSync(STAMP, { force: true });
  // tsc trusts its record, and would not write a deleted output again.
  if (!isComplete) rmSync(BUILD_INFO, { force: true });
  step(
    "compiling TypeScript",
    [process.execPath, "node_modules/typescript/bin/tsc", "--incremental", "--tsBuildInfoFile", BUILD_INFO],
    "the TypeScript sources do not compile; see above",
  );
  step("bundling", [process.execPath, "dist/scripts/bundle.js"], "the programs cannot be bundled; see above");
  const commands = Object.values(readJson("package.json").bin).map((command) => join(ROOT, command));
  for (const command of commands.filter(existsSync)) chmodSync(command, 0o755);
  writeFileSync(STAMP, stamp);
}

const [source = "", ...args] = process.argv.slice(2);
if (!source.endsWith(".ts")) fail("usage: node scripts/run.js FILE.ts [ARG...]");
if (!existsSync(source)) fail(`${source} does not exist`);
installPackages();
compileTypeScript();
const script = compiled(realpathSync(source));
if (!existsSync(script)) fail(`${source} is not among the sources that tsconfig.json includes`);
process.argv = [process.execPath, script, ...args];
await import(pathToFileURL(script).href);
