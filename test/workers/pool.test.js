import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { eachAtOnce } from "../../dist/pipeline/steps.js";
import { WorkerPool } from "../../dist/pipeline/workers/pool.js";
import { BackendError } from "../../dist/support/errors.js";
import { beforeLlvm } from "../support/llvm-hook.js";
import { isRunning, rejection, until, workersOf } from "../support/processes.js";
import { scratchFile } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";

const loweringProgram = new URL("handwritten-worker.js", import.meta.url);
const moduleLoggedTo = (file) => ({ key: "0", inputs: [{ image: { file } }] });
const requestsIn = (log) => readFileSync(log, "utf8").split("\n").filter(Boolean).map(JSON.parse);
const namesOf = (batch) => batch.kernels.map(({ name }) => name);
const codesOf = (batch) =>
  Object.fromEntries(batch.failures.map(({ kernel, diagnostic }) => [kernel, diagnostic.code]));

/** `results[job][target]` is that job's one batch. */
async function compileAll(jobs, { targets = ["gfx1100"], log = scratchFile(""), env, signal, ...options } = {}) {
  const [results, usual] = [[], process.env];
  process.env = { ...usual, ...env };
  const pool = new WorkerPool({ loweringProgram, cores: 1, ...options });
  signal?.addEventListener("abort", () => pool.stop());
  await eachAtOnce(jobs, pool.jobsInFlight, signal, async (job) => {
    const kernels = job.map((name) => ({ name, weight: 1 }));
    results[jobs.indexOf(job)] = await pool.compile(moduleLoggedTo(log), kernels, targets.map(findTarget));
  }).finally(() => ((process.env = usual), pool.stop()));
  return { results, requests: requestsIn(log) };
}

test("a batch becomes one version 5, wave32 code object for each target", async () => {
  const targets = ["gfx1030", "gfx1201"];
  const { results, requests } = await compileAll([["good", "environment", "resources"]], { targets });
  assert.is(requests.length, 1);
  for (const [index, { object, environment, kernels }] of results[0].entries()) {
    const text = execFileSync(llvmTool("llvm-readelf"), ["-h", "--notes", scratchFile(object)], { encoding: "utf8" });
    assert.match(text, /Type: +DYN/);
    assert.match(text, /ABI Version: +3/);
    assert.match(text, `amdgcn-amd-amdhsa--${targets[index]}`);
    const field = (name) => [...text.matchAll(new RegExp(`\\.${name}: +(\\d+)`, "g"))].map(([, value]) => +value);
    const reported = (name) => kernels.map((kernel) => kernel[name]);
    assert.equal(field("wavefront_size"), [32, 32, 32]);
    assert.equal(reported("vgprs"), field("vgpr_count"));
    assert.equal(reported("sgprs"), field("sgpr_count"));
    assert.equal(reported("lds"), [0, 0, 256]);
    assert.ok(kernels[2].scratch >= 400 && kernels[0].scratch === 0);
    const bytes = Buffer.from(object).subarray(environment.offset, environment.offset + environment.size);
    assert.is(bytes.toString("hex"), `${"00".repeat(8)}01${"00".repeat(7)}`);
  }
});

test("each kind of error costs only its kernel, and leaves no trace in the others' object", async () => {
  const bad = ["oversized", "refused", "unlinked", "malformed", "throws"];
  const { results } = await compileAll([["good1", ...bad, "good2"], ["good1", "good2"], ["oversized"]]);
  const [[mixed], [clean], [hopeless]] = results;
  assert.equal(codesOf(mixed), {
    oversized: "llvm-error",
    refused: "refused",
    unlinked: "link-error",
    malformed: "llvm-error",
    throws: "internal-error",
  });
  assert.equal(namesOf(mixed), ["good1", "good2"]);
  assert.is(Buffer.compare(mixed.object, clean.object), 0);
  assert.is(hopeless.object, undefined);
  assert.match(hopeless.failures[0].diagnostic.message, /^LLVM: local memory \(100000\) exceeds limit \(65536\)$/);
});

test("an abort in LLVM costs one kernel on one target", async () => {
  const { results } = await compileAll([["good", "dot"]], { targets: ["gfx1010", "gfx1100"] });
  const [old, recent] = results[0];
  assert.equal([namesOf(old), codesOf(old)], [["good"], { dot: "compiler-crash" }]);
  assert.match(old.failures[0].diagnostic.message, /SIGABRT: Cannot select.*sudot4/);
  assert.equal(namesOf(recent), ["good", "dot"]);
});

test("a worker that hangs is replaced", async () => {
  const { results, requests } = await compileAll([["good", "hang"]], { timeout: 3 });
  assert.equal([namesOf(results[0][0]), codesOf(results[0][0])], [["good"], { hang: "compiler-timeout" }]);
  assert.not.ok(requests.some(({ pid }) => isRunning(pid)));
});

test("jobs that share a lowerer keep their own answers, and the wait for a hung one costs them no time", async () => {
  const { results, requests } = await compileAll([["hang"], ["good1"], ["good2"]], { cores: 3, timeout: 3 });
  assert.equal(codesOf(results[0][0]), { hang: "compiler-timeout" });
  assert.equal([namesOf(results[1][0]), namesOf(results[2][0])], [["good1"], ["good2"]]);
  assert.is(requests[1].pid, requests[2].pid);
});

test("a worker killed from outside gets one more try", async () => {
  const { results, requests } = await compileAll([["killed"], ["good"]]);
  assert.equal(
    requests.map(({ kernels }) => kernels.join()),
    ["killed", "killed", "good"],
  );
  assert.match(results[0][0].failures[0].diagnostic.message, "killed by SIGKILL");
  assert.equal(namesOf(results[1][0]), ["good"]);
});

test("workers run at once, and an abort ends them all", async () => {
  const log = scratchFile("");
  const abort = new AbortController();
  const jobs = [["hang"], ["hang"], ["good"], ["good"], ["good"]];
  const run = compileAll(jobs, { cores: 5, log, signal: abort.signal });
  await until(() => requestsIn(log).length === 2);
  abort.abort();
  const { results, requests } = await run;
  assert.equal(results, []);
  assert.is(new Set(requests.map(({ pid }) => pid)).size, 2);
  assert.equal(workersOf(process.pid), []);
});

test("no more workers are busy at once than were asked for", async () => {
  const log = scratchFile("");
  const env = beforeLlvm(`echo '{"llvm":"starts"}' >>'${log}'; sleep 0.3; echo '{"llvm":"ends"}' >>'${log}'`);
  const { requests } = await compileAll([["good"], ["environment"], ["resources"], ["dot"]], { log, env });
  assert.match(requests.map(({ llvm = "lowers" }) => llvm).join(" "), /^(?:(?:lowers|starts ends) ?){8}$/);
});

test("a broken LLVM is the machine's fault, and no kernel's", async () => {
  const ZLUDA_LLVM = scratchFile("not a binary");
  const error = await rejection(compileAll([["good"]], { env: { ZLUDA_LLVM } }));
  assert.instance(error, BackendError);
  assert.match(error.message, ZLUDA_LLVM);
});

test("a worker that is busy dies with its parent", async () => {
  const log = scratchFile("");
  const script = `
    import { WorkerPool } from "${new URL("../../dist/pipeline/workers/pool.js", import.meta.url)}";
    const pool = new WorkerPool({ cores: 1, loweringProgram: new URL("${loweringProgram}") });
    await pool.compile(${JSON.stringify(moduleLoggedTo(log))}, [{ name: "hang", weight: 1 }], [{}]);`;
  const parent = spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: "inherit" });
  await until(() => requestsIn(log).length === 1);
  const [{ pid }] = requestsIn(log);
  assert.ok(isRunning(pid));
  parent.kill("SIGKILL");
  await until(() => !isRunning(pid));
});

test.run();
