// `.ci/run [STEP...]`: every check, or the named ones. A failed step does not stop the others.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { inspect } from "node:util";
import glob from "fast-glob";
import { findLlvmProgram } from "../support/toolchain.js";
import { runConformance } from "./conformance.js";
import { buildNative, linuxTree, SANITIZED_DIRECTORY } from "./native/linux.js";
import { tidy } from "./native/tidy.js";
import { buildWindows, tidyWindows } from "./native/windows.js";
import { type Command, ROOT, say, SetupError, succeeds } from "./setup/commands.js";
import { newestNode, realHipPrefix } from "./setup/conda-programs.js";
import {
  installTools,
  TO_BUILD_WINDOWS,
  TO_CHECK,
  TO_FETCH_CONDA_PACKAGES,
  TO_INTEGRATE,
  TO_RUN_WINDOWS,
} from "./setup/tools.js";
import { conclude, type Counts, findTests, runTests, sum } from "./test-runner.js";

const C_FOLDERS = ["runtime-shim", "simulator", "test", "examples", "bench"];

type Step = () => Counts | Promise<Counts>;

const node = (...args: string[]): Command => [process.execPath, ...args];
const count = (hasPassed: boolean): Counts => (hasPassed ? { passed: 1 } : { failed: 1 });
const check = (command: Command): Counts => count(succeeds(command, { stdio: "inherit" }));

/** The type checker is not among them: nothing runs unless the build passes it. */
const STEPS: Readonly<Record<string, Step>> = {
  eslint: () => check(node("node_modules/eslint/bin/eslint.js", "--max-warnings=0", ".")),
  imports: () => check(node("node_modules/.bin/depcruise", ".")),
  prettier: () => check(node("node_modules/prettier/bin/prettier.cjs", "--check", ".")),
  "clang-format": checkCFormat,
  "clang-tidy": () => count(tidy(linuxTree())),
  drift: () => check(node("scripts/run.js", "scripts/generate.ts", "--check")),
  windows: buildForWindows,
  tests: runNpmTest,
  "slow-tests": () => runTests(findTests([], ".ci.js")),
  "newest-node": runOnNewestNode,
  sanitizers: runSanitizedTests,
  "real-hip": runOnRealHip,
  integration: runIntegrationTests,
  conformance: checkSharedCases,
};

function prepare(): Counts {
  installTools(TO_CHECK);
  buildNative();
  return { passed: 1 };
}

/** The tests under Wine are among those of the next two steps. */
function buildForWindows(): Counts {
  installTools([...TO_BUILD_WINDOWS, ...TO_RUN_WINDOWS]);
  buildWindows();
  return count(tidyWindows());
}

/** Its closing line is held back, so that the run has only one. */
function runNpmTest(): Counts {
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

/** The tests of what leans on Node's own interfaces, of the back end, and of a first installation. */
function runOnNewestNode(): Promise<Counts> {
  installTools(TO_FETCH_CONDA_PACKAGES);
  const node = newestNode();
  const folders = ["backend", "cli", "fatbin", "resident", "scanner", "store", "workers"];
  const files = [
    ...findTests(["test/setup/bare-machine"], ".ci.js"),
    ...findTests([...folders.map((folder) => `test/${folder}/`), "test/setup/fetch", "test/setup/scripts"]),
  ];
  return runTests(files, { node, env: { PATH: [dirname(node), process.env.PATH].join(delimiter) } });
}

/** The tests that drive the C code from C programs, which can link a sanitizer's runtime as Node and Python cannot. */
function runSanitizedTests(): Promise<Counts> {
  buildNative({ sanitize: true });
  return runTests(findTests(["test/libraries/recorded", "test/services/", "test/shim/", "test/simulator/"]), {
    env: { ZLUDA_NATIVE_DIR: SANITIZED_DIRECTORY },
  });
}

/** The tests of the shim again, and those of the emulated driver, on AMD's own HIP. */
function runOnRealHip(): Promise<Counts> {
  installTools(TO_FETCH_CONDA_PACKAGES);
  const files = [...findTests(["test/libraries/nvml", "test/services/", "test/shim/"]), ...findTests([], ".hip.js")];
  return runTests(files, { env: { ZLUDA_TEST_HIP: realHipPrefix() } });
}

function runIntegrationTests(): Promise<Counts> {
  installTools(TO_FETCH_CONDA_PACKAGES);
  installTools(TO_INTEGRATE);
  return runTests(findTests([], ".integration.js"));
}

function checkCFormat(): Counts {
  const files = glob.sync(`{${C_FOLDERS.join()}}/**/*.{c,h}`, { cwd: ROOT });
  return check([findLlvmProgram("clang-format") ?? "clang-format", "--dry-run", "--Werror", ...files]);
}

/** The maintainers keep a larger set of recorded cases beside the checkout. */
function checkSharedCases(): Counts {
  const folder = join(ROOT, "../shared/conformance");
  return existsSync(folder) ? runConformance(folder, ["gfx1100"], { seeds: ["1"] }) : { skipped: 1 };
}

async function runStep(name: string, step: Step): Promise<Counts> {
  console.log(`\n== ${name}`);
  const started = performance.now();
  let counts: Counts = { failed: 1 };
  try {
    counts = await step();
  } catch (error) {
    say(error instanceof SetupError ? error.message : inspect(error));
  }
  const seconds = Math.round((performance.now() - started) / 1000);
  console.log(`== ${name}: ${counts.failed ? "FAILED" : "ok"} after ${seconds} s`);
  return counts;
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(STEPS);
if (!chosen.every((name) => Object.hasOwn(STEPS, name))) {
  console.error(`usage: .ci/run [STEP...], where the steps are ${Object.keys(STEPS).join(", ")}`);
  process.exit(2);
}

const results = [await runStep("build", prepare)];
if (sum(results).failed === 0) for (const name of chosen) results.push(await runStep(name, STEPS[name] as Step));
console.log();
conclude(sum(results));
