// `.ci/run [STEP...]`: every check, or the named ones. A failed step does not stop the others.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { runConformance } from "./conformance.js";
import { buildNative, buildTypeScript } from "./setup/build.js";
import { ROOT, say, SetupError, succeeds } from "./setup/commands.js";
import { installNodeModules } from "./setup/node-modules.js";
import { conclude, findTests, runTests, sum } from "./test-runner.js";

const C_FOLDERS = ["runtime-shim", "simulator", "test", "examples", "bench"];

const node = (...args) => [process.execPath, ...args];
const check = (command) => (succeeds(command, { stdio: "inherit" }) ? { passed: 1 } : { failed: 1 });

/** Each gives `{ passed, failed }`. The type checker is not among them: nothing runs unless the build passes it. */
const STEPS = {
  eslint: () => check(node("node_modules/eslint/bin/eslint.js", "--max-warnings=0", ".")),
  prettier: () => check(node("node_modules/prettier/bin/prettier.cjs", "--check", ".")),
  "clang-format": checkCFormat,
  "clang-tidy": () => check(node("scripts/build-native.js", "--tidy")),
  drift: checkGeneratedFiles,
  windows: buildForWindows,
  tests: runNpmTest,
  "slow-tests": () => runTests(findTests([], ".ci.js")),
  sanitizers: runSanitizedTests,
  integration: runIntegrationTests,
  conformance: checkSharedCases,
};

async function prepare() {
  installNodeModules();
  buildTypeScript();
  const { installTools, TO_CHECK } = await import("./setup/tools.js");
  installTools(TO_CHECK);
  process.env.CLANG_TIDY ??= await llvmProgram("clang-tidy");
  buildNative();
  return { passed: 1 };
}

/** The tests under Wine are among those of the next two steps. */
async function buildForWindows() {
  const { installTools, TO_BUILD_WINDOWS, TO_RUN_WINDOWS } = await import("./setup/tools.js");
  installTools([...TO_BUILD_WINDOWS, ...TO_RUN_WINDOWS]);
  return sum([[], ["--tidy"]].map((flags) => check(node("scripts/build-windows.js", ...flags))));
}

/** Its closing line is held back, so that the run has only one. */
function runNpmTest() {
  const { stdout, status } = spawnSync("npm", ["test"], {
    cwd: ROOT,
    stdio: ["ignore", "pipe", 2],
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const [line = "", passed = 0, failed = 0] = /^(\d+) passed, (\d+) failed\n$/m.exec(stdout) ?? [];
  process.stdout.write(stdout.replace(line, ""));
  return { passed: Number(passed), failed: Math.max(Number(failed), status === 0 ? 0 : 1) };
}

/** The tests that drive the C code from C programs, which can link a sanitizer's runtime as Node and Python cannot. */
function runSanitizedTests() {
  const out = join(ROOT, "build/sanitized");
  buildNative("--sanitize", "--out", out);
  return runTests(findTests(["test/libraries/recorded", "test/services/", "test/shim/", "test/simulator/"]), {
    env: { ZLUDA_NATIVE_DIR: out },
  });
}

async function runIntegrationTests() {
  const { installTools, TO_INTEGRATE } = await import("./setup/tools.js");
  TO_INTEGRATE.forEach((tools) => installTools(tools));
  return runTests(findTests([], ".integration.js"));
}

async function llvmProgram(name) {
  return (await import("../dist/support/toolchain.js")).findLlvmProgram(name);
}

async function checkCFormat() {
  const { default: glob } = await import("fast-glob");
  const files = glob.sync(`{${C_FOLDERS.join()}}/**/*.{c,h}`, { cwd: ROOT });
  return check([await llvmProgram("clang-format"), "--dry-run", "--Werror", ...files]);
}

/** Every scripts/generate-*.js takes `--check`, and then fails instead of changing a file. */
async function checkGeneratedFiles() {
  const { cudaHeaders } = await import("./setup/headers.js");
  const { installTools, TO_INTEGRATE } = await import("./setup/tools.js");
  // The libraries' headers come from conda-forge.
  installTools(TO_INTEGRATE[0]);
  const inputs = { "generate-driver-api.js": cudaHeaders };
  const generators = readdirSync(join(ROOT, "scripts")).filter((file) => /^generate-.*\.js$/.test(file));
  return sum(generators.map((file) => check(node(join("scripts", file), "--check", ...(inputs[file]?.() ?? [])))));
}

/** The maintainers keep a larger set of recorded cases beside the checkout. */
function checkSharedCases() {
  const folder = join(ROOT, "../shared/conformance");
  return existsSync(folder) ? runConformance(folder, ["gfx1100"], { seeds: ["1"] }) : { skipped: 1 };
}

async function runStep(name, step) {
  console.log(`\n== ${name}`);
  const started = performance.now();
  let counts = { failed: 1 };
  try {
    counts = await step();
  } catch (error) {
    say(error instanceof SetupError ? error.message : error.stack);
  }
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`== ${name}: ${counts.failed > 0 ? "FAILED" : "ok"} after ${seconds} s`);
  return counts;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS);
if (!chosen.every((name) => Object.hasOwn(STEPS, name))) {
  console.error(`usage: .ci/run [STEP...], where the steps are ${Object.keys(STEPS).join(", ")}`);
  process.exit(2);
}

const results = [await runStep("build", prepare)];
if (!results[0].failed) for (const name of chosen) results.push(await runStep(name, STEPS[name]));
console.log();
conclude(sum(results));
