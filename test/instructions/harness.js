// Compiles cases, runs them through the shim in the simulator, and compares with a recording.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gunzipSync, gzipSync } from "node:zlib";
import { differences } from "../../dist/self-test/compare.js";
import { ZLUDA } from "../support/commands.js";
import { CLI } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { tool } from "../support/tools.js";
import { VARIANTS } from "./variants.js";

const LDS_BYTES = 65_536;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const FAMILIES = readdirSync(here("cases")).map((file) => file.replace(/\.js$/, ""));

export const recordingOf = (family) => here(`recorded/${family}.jsonl.gz`);

export async function loadCases(family) {
  return (await import(`./cases/${family}.js`)).default;
}

export function toJob({ name, ptx, block, blocks, shared, integers, threads, input, slots }) {
  const job = {
    ptx,
    block,
    blocks,
    shared,
    integers,
    input: Buffer.from(input.buffer).toString("base64"),
    size: 8 * threads * slots.length,
  };
  return { name, key: createHash("sha256").update(JSON.stringify(job)).digest("hex").slice(0, 16), ...job };
}

export function writeJobs(cases, path) {
  writeFileSync(path, gzipSync(cases.map((each) => `${JSON.stringify(toJob(each))}\n`).join(""), { level: 1 }));
}

export function readResults(path) {
  const lines = gunzipSync(readFileSync(path)).toString().trim().split("\n");
  return new Map(lines.map(JSON.parse).map((result) => [result.key, result]));
}

function runCommand([command, ...args], env = {}) {
  const options = { env: { ...process.env, ...env }, stdio: ["ignore", "ignore", "pipe"], encoding: "utf8" };
  return spawnSync(command, args, options);
}

/** The builds that a case's launch may take. */
function buildsOf({ shared, block: [x, y, z] }) {
  const isUnusual = (x % 32 !== 0 && y * z > 1) || x * y * z > 256;
  const build = shared > LDS_BYTES ? "test.spilled" : "test";
  return [...new Set(["test", build, ...(isUnusual ? [`${build}.general`] : [])])];
}

function profileOf(cases) {
  const lines = cases.flatMap((each) => {
    const key = createHash("sha256").update(each.ptx).digest("hex");
    return buildsOf(each).map((name) => `kernel module=${key} name=${name}\n`);
  });
  return scratchFile(`profile version=1\n${lines.join("")}`);
}

/** Returns a store of these cases, which may be of several families: warming up the workers costs more than most do. */
export function compileCases(originals, { target = "gfx1100", operands = "varying", cli = CLI }) {
  const cases = originals.map(VARIANTS[operands]);
  const folder = scratchTree(
    Object.fromEntries(cases.map(({ name, ptx }, index) => [`${index}_${name.replace(/\W+/g, "_")}.ptx`, ptx])),
  );
  const store = join(scratchTree(), "store");
  const profile = cases.some((each) => buildsOf(each).length > 1) ? ["--profile", profileOf(cases)] : [];
  const builds = operands === "bounded" ? ["--all-variants"] : profile;
  const compiled = runCommand([process.execPath, cli, folder, "--target", target, "--out", store, ...builds]);
  if (compiled.status !== 0) console.error(compiled.stderr);
  return store;
}

/** Returns a function that gives a case's faults: none if it matched. */
export function runCases(family, originals, options = {}, store = compileCases(originals, options)) {
  const { target = "gfx1100", operands = "varying", seed = process.env.ZLUDA_SIMULATE_SEED ?? "" } = options;
  const { recording = recordingOf(family) } = options;
  const cases = originals.map(VARIANTS[operands]);
  const [jobs, results] = ["jobs.gz", "results.gz"].map((name) => join(scratchTree(), name));
  writeJobs(cases, jobs);
  const program = ["--simulate", target, "--", tool("python3"), here("run.py"), jobs, results];
  process.stderr.write(
    runCommand([ZLUDA, ...program], { ZLUDA_STORE: store, ZLUDA_JIT: "0", ZLUDA_SIMULATE_SEED: seed }).stderr,
  );

  const ours = readResults(results);
  const recorded = cases.every(({ expected }) => expected) ? new Map() : readResults(recording);
  return (original) => {
    const testCase = cases[originals.indexOf(original)];
    const got = ours.get(toJob(testCase).key);
    const want = original.expected ? { output: original.expected } : recorded.get(toJob(original).key);
    if (!want) return ["this case has not been recorded: see test/instructions/README.md"];
    if (got.error || want.error) return [got.error ?? `on the NVIDIA GPU, ${want.error}`];
    const rows = Buffer.from(want.output, "base64").subarray(8 * testCase.slots.length * (testCase.firstRow ?? 0));
    return differences(testCase, Buffer.from(got.output, "base64"), rows);
  };
}
