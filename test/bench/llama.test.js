// The parts of `npm run llama` that need no llama.cpp: its model, and that each of its checks can fail.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { encodeGguf } from "../../dist/bench/llama/gguf.js";
import { seededModel, seededPrompt, VOCABULARY } from "../../dist/bench/llama/model.js";
import { compare, logitError, offloadFaults, readTrace } from "../../dist/bench/llama/verdict.js";

test("a GGUF file has its header, entries and tensors, each part aligned", () => {
  const tensors = ["x", "y"].map((name) => ({ name, shape: [1], values: Float32Array.of(1) }));
  const file = encodeGguf({ a: ["u32", 7], b: ["string", ["é"]] }, tensors);
  const expected = `
    47475546 03000000 0200000000000000 0200000000000000
    0100000000000000 61 04000000 07000000
    0100000000000000 62 09000000 08000000 0100000000000000 0200000000000000 c3a9
    0100000000000000 78 01000000 0100000000000000 00000000 0000000000000000
    0100000000000000 79 01000000 0100000000000000 00000000 2000000000000000 ${"00".repeat(18)}
    ${`0000803f ${"00".repeat(28)}`.repeat(2)}`;
  assert.is(file.toString("hex"), expected.replace(/\s/g, ""));
});

test("the model is the same each time, and a prompt has no special token", () => {
  assert.ok(seededModel().equals(seededModel()));
  assert.ok(seededPrompt(1000).every((token) => token >= 4 && token < VOCABULARY));
});

test("the error of logits ignores a constant, and is relative to their spread", () => {
  assert.is(logitError([11, 9], [1, -1]), 0);
  assert.is(logitError([5, -5], [4, -4]), 0.25);
});

const step = (token, logits = [1, 0, -1]) => ({ token, logits });
const GOOD = { steps: [step(1), step(2)], expected: [step(1), step(2)], reordered: step(3, [-1, 0, 1]) };
const faultsWith = (changes) => compare({ ...GOOD, ...changes }, 0.05).faults.join();

test("a run passes within the tolerance, even where a near tie falls the other way", () => {
  const { faults, sameTokens } = compare({ ...GOOD, steps: [step(1), step(0, [1.01, 0, -1])] }, 0.05);
  assert.equal([faults, sameTokens], [[], 1]);
});

test("a run fails for one step's wrong, missing or NaN logits", () => {
  for (const logits of [
    [1.2, 0, -1],
    [1, -1],
    [1, NaN, -1],
  ]) {
    assert.match(faultsWith({ steps: [step(1), step(2, logits)] }), "the logits differ");
  }
});

test("a run fails if its model could not show a fault", () => {
  assert.match(faultsWith({ reordered: step(1, [1.1, 0, -1]) }), "hardly depend");
  assert.match(faultsWith({ steps: [step(1), step(1)] }), "repeat");
});

const LOG = "load_tensors: offloaded 3/3 layers to GPU\nsched_reserve: graph splits = 2\n";
const TRACE = readTrace(`cuModuleGetFunction(hfunc: 0x10, hmod: 0x8, name: "_Z9mul_mat_qILi8EEv") -> CUDA_SUCCESS
cuModuleGetFunction(hfunc: 0x20, hmod: 0x8, name: "_Z9mul_mat_fILi8EEv") -> CUDA_SUCCESS
cuModuleGetFunction(hfunc: 0x30, hmod: 0x8, name: "_Z12soft_max_f32ILi8EEv") -> CUDA_SUCCESS
cuLaunchKernel(f: 0x10, gridDimX: 1) -> CUDA_SUCCESS
cuLaunchKernel(f: 0x30, gridDimX: 0) -> CUDA_ERROR_INVALID_VALUE
cublasGemmEx(handle: 0x40) -> CUBLAS_STATUS_SUCCESS
`);

test("only what was launched or called with success counts as used", () => {
  const uses = ["mul_mat_q", "cublasGemmEx", "mul_mat", "mul_mat_f", "soft_max_f32", "cuGraphLaunch"];
  assert.equal(
    offloadFaults({ log: LOG, ...TRACE }, uses),
    uses.slice(2).map((name) => `${name} was not used`),
  );
});

test("a run fails if a layer or an operation stayed on the CPU", () => {
  assert.match(offloadFaults({ log: LOG.replace("3/3", "2/3"), ...TRACE }, []).join(), "not every layer");
  assert.match(offloadFaults({ log: LOG.replace("= 2", "= 26"), ...TRACE }, []).join(), "left to the CPU");
});

test.run();
