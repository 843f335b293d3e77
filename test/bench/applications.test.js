// The parts of `npm run applications` that need no application: that its checks can fail, and the page that it makes.
import { readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { difference, faultsOf, faultsWithoutPtx } from "../../dist/bench/applications/findings.js";
import { LISTED } from "../../dist/bench/applications/listed.js";
import { makePage, PAGE, readRows, rowOf } from "../../dist/bench/applications/page.js";
import { tryApplication } from "../../dist/bench/applications/trial.js";
import { scratchTree } from "../../dist/scripts/scratch.js";

test("a difference is that of the worst result, relative to its own largest value", () => {
  assert.is(difference({ a: [1000, 1], b: [-4, 2] }, { a: [1000, 0], b: [-4, 1] }), 0.25);
});

test("results that are missing, short, NaN, empty or all zero match nothing", () => {
  for (const [actual, expected] of [
    [{}, { a: [1] }],
    [{ a: [1] }, { a: [1, 1] }],
    [{ a: [1, NaN] }, { a: [1, 1] }],
    [{ a: [] }, { a: [] }],
    [{ a: [0] }, { a: [0] }],
    [{}, {}],
  ]) {
    assert.ok(Number.isNaN(difference(actual, expected)), JSON.stringify([actual, expected]));
  }
});

const TOLERANCE = 0.01;
const ranTo = (difference) => ({ kernels: 7, difference });
const FAILED = { kernels: 0, difference: NaN, failure: "it crashed" };
const GOOD = {
  first: ranTo(0),
  before: { isReady: false, outcome: FAILED },
  after: { isReady: true, outcome: ranTo(0.002) },
};

test("a job that matches, with verdicts that come true, has no fault", () => {
  assert.equal(faultsOf(GOOD, TOLERANCE), []);
  assert.equal(rowOf(GOOD, TOLERANCE), ["7", "Matches exactly", "Not ready, and fails", "Ready, and matches to 2e-3"]);
});

test("a mismatch, a failure and a false verdict are each a fault, and show in the row", () => {
  for (const [changes, fault, cell] of [
    [{ first: ranTo(0.5) }, "in the first run, it differs", "**Differs** by 5e-1"],
    [{ first: ranTo(NaN) }, "in the first run, it differs", "**Differs** by NaN"],
    [{ first: FAILED }, "in the first run, it crashed", "Fails"],
    [
      { after: { isReady: true, outcome: ranTo(0.5) } },
      "after precompiling, it differs",
      "Ready, and **differs** by 5e-1",
    ],
    [{ after: { isReady: false, outcome: ranTo(0) } }, "failed and the job ran", "**Not ready, but** matches exactly"],
    [{ before: { isReady: true, outcome: FAILED } }, "passed and the job failed", "**Ready, but** fails"],
  ]) {
    assert.match(faultsOf({ ...GOOD, ...changes }, TOLERANCE).join(), fault);
    assert.ok(rowOf({ ...GOOD, ...changes }, TOLERANCE).includes(cell), cell);
  }
});

test("an application without PTX must be told that it cannot run, and must fail for that cause", () => {
  const outcome = { ...FAILED, failure: "libapp.so has NVIDIA machine code" };
  const told = { isReady: false, cannotRun: true, outcome };
  const findings = { first: outcome, before: told, after: told };
  assert.equal(faultsWithoutPtx(findings), []);
  assert.equal(rowOf(findings, TOLERANCE), ["0", "Fails", "Cannot run, and fails", "Cannot run, and fails"]);
  for (const changes of [{ first: FAILED }, { first: ranTo(0) }, { after: { ...told, cannotRun: false } }])
    assert.is(faultsWithoutPtx({ ...findings, ...changes }).length, 1);
});

test("a job that gets the right answer without the GPU fails", () => {
  const job = ({ launch }) => ({ answer: [Number(launch(["echo", "42"]))] });
  const { first } = tryApplication({ path: ".", kernels: "all", job }, scratchTree());
  assert.equal(first, { kernels: 0, difference: 0, failure: "it launched no kernel" });
});

test("a page gives back its rows, and claims nothing for an application that has not run", () => {
  const [one, other] = LISTED;
  const rows = readRows(makePage([one, other], new Map([[one.title, rowOf(GOOD, TOLERANCE)]])));
  assert.equal(
    [...rows],
    [
      [one.title, rowOf(GOOD, TOLERANCE)],
      [other.title, Array(4).fill("Not run")],
    ],
  );
});

test("the page is current: it describes today's jobs, and has a result for each", () => {
  const page = readFileSync(new URL(`../../${PAGE}`, import.meta.url), "utf8");
  assert.is(page, makePage(LISTED, readRows(page)), "run: npm run applications -- DIR NAME");
  assert.not.match(page, "Not run");
});

test.run();
