// redux.f32 needs sm_100, which the GPU that makes the recordings is not. So its answers come from the manual.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchTree } from "../support/scratch.js";
import { runCases, writeJobs } from "./harness.js";
import { expand, kernel } from "./kernels.js";

const GROUPS = [
  [1.5, -7, 3, 2 ** -140],
  [0, -0, 0, -0],
  [-2, NaN, -Infinity, -1],
  [NaN, NaN, NaN, NaN],
  [-3, -2, -5, -4],
  [Infinity, 1, NaN, -0],
  [2 ** -149, -(2 ** -148), 0, 0],
  [-0, -0, -0, -0],
];
const FORMS = expand("<min|max><|.abs><|.NaN>");
const bitsOf = (value) => BigInt(new Uint32Array(Float32Array.of(value).buffer)[0]);

function reduced(form, values) {
  const counted = values.filter((value) => form.includes("NaN") || !Number.isNaN(value));
  const operands = form.includes("abs") ? counted.map(Math.abs) : counted;
  return counted.length === 0 ? NaN : Math[form.slice(0, 3)](...operands);
}

test("redux.f32 orders zeros, and lets NaN lose or win", () => {
  const reductions = FORMS.map(
    (form, slot) => `redux.sync.${form}.f32 %f1, %f0, %r0; st.global.f32 [%out+${8 * slot}], %f1;`,
  );
  const testCase = kernel("redux.f32", {
    target: "sm_100a",
    block: [32, 1, 1],
    inputs: [(_, thread) => bitsOf(GROUPS.flat()[thread])],
    outputs: FORMS.map((label) => ({ type: "f32", label })),
    body: `ld.global.f32 %f0, [%in]; and.b32 %r0, %t, 28; shl.b32 %r0, 15, %r0; ${reductions.join("\n")}`,
  });
  const answers = GROUPS.flatMap((group) => group.flatMap(() => FORMS.map((form) => bitsOf(reduced(form, group)))));
  const [jobs, expected] = ["jobs.gz", "expected.gz"].map((name) => join(scratchTree(), name));
  writeJobs([testCase], jobs);
  const { key } = JSON.parse(gunzipSync(readFileSync(jobs)));
  const output = Buffer.from(BigUint64Array.from(answers).buffer).toString("base64");
  writeFileSync(expected, gzipSync(JSON.stringify({ key, output })));
  assert.equal(runCases("warp", [testCase], { recording: expected })(testCase), []);
});

test.run();
