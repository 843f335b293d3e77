import { test } from "uvu";
import * as assert from "uvu/assert";
import { JobRunner } from "../../dist/pipeline/compile.js";
import { batchesOf } from "../../dist/pipeline/plan.js";
import { InputError } from "../../dist/scanner/index.js";

/** Modules of one kernel each, and a runner whose pool only notes what it is asked for. */
function setUp(count, answer = async () => [{ kernels: [], failures: [] }]) {
  const [asked, stored] = [[], []];
  const pool = { jobsInFlight: 2, prestart() {}, compile: ({ key }) => (asked.push(key), answer()) };
  const store = { writePart: (key) => stored.push(key) };
  const modules = Array.from({ length: count }, (_, key) => ({
    unit: { key, occurrences: [{ inputs: [] }] },
    manifest: { kernels: [{ name: "k", weight: 1 }] },
    entries: [{ targetEntries: [{ store, target: { name: "gfx1100" }, coverage: new Map() }] }],
  }));
  return { runner: new JobRunner(pool, {}), modules, asked, stored };
}

test("a few jobs start early, and each job is compiled and stored once", async () => {
  const { runner, modules, asked, stored } = setUp(6);
  for (const module of modules) runner.startEarly(batchesOf([module]));
  assert.equal([asked, stored], [[0, 1, 2, 3], []]);
  await runner.run(runner.jobsFor(batchesOf(modules)), []);
  assert.equal(asked, [0, 1, 2, 3, 4, 5]);
  assert.equal(stored.sort(), asked);
});

test("an early job's failure is reported when its turn comes", async () => {
  const problem = { code: "unreadable-file", file: "app", message: "it changed" };
  const { runner, modules } = setUp(1, () => Promise.reject(new InputError(problem)));
  runner.startEarly(batchesOf(modules));
  await new Promise(setImmediate);
  const problems = [];
  await runner.run(runner.jobsFor(batchesOf(modules)), problems);
  assert.equal(problems, [problem]);
});

test.run();
