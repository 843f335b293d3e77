import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadCases, readResults, recordingOf, toJob } from "../instructions/harness.js";
import { interpret } from "./model.js";
import { generate } from "./program.js";
import { faultsOf, shrink, withExpected } from "./search.js";

const recordedPrograms = await loadCases("cooperative");
const sample = (first, count) =>
  Array.from({ length: count }, (_, index) => withExpected(generate(`cooperative program ${first + index}`)));

test("the model gives what an NVIDIA GPU did, whichever way its threads take turns", () => {
  const recorded = readResults(recordingOf("cooperative"));
  for (const program of recordedPrograms) {
    const output = Buffer.from(recorded.get(toJob(program).key).output, "base64");
    for (const backwards of [false, true]) assert.ok(interpret(program, { backwards }).equals(output), program.name);
  }
});

for (const [target, first] of [
  ["gfx1100", 100],
  ["gfx942", 200],
]) {
  test(`${target}: a sample gives the model's results, in seeded orders of the waves`, () =>
    assert.equal(faultsOf(sample(first, 30), target, ["1", "2"]).flat(), []));
}

test("a wrong result is noticed", () => {
  const [program] = sample(0, 1);
  program.expected[program.expected.length >> 1] ^= 1;
  assert.is(faultsOf([program], "gfx1100", ["1"])[0].length, 1);
});

test("a failure shrinks to the statement that causes it", () => {
  const fails = ({ ptx }) => ptx.includes("match.any");
  const large = recordedPrograms.filter(fails).sort((a, b) => b.paths.length - a.paths.length)[0];
  const small = shrink(large.name, (programs) => programs.map(fails));
  assert.ok(fails(small));
  assert.ok(large.paths.length > 10 && small.paths.length <= 4, `${large.paths.length} to ${small.paths.length}`);
});

test.run();
