// Kernels with more local memory than the GPU's scratch holds. An H200 printed the same, except that it has room for the
// grid that fails here.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, output, precompiled, programFile } from "./support.js";

const TARGETS = ["gfx90a", "gfx942", "gfx1030", "gfx1100"];
const program = build("local_overflow.c");
const files = { "kernels.ptx": readFileSync(programFile("local_overflow.ptx")) };
const ptx = join(await precompiled(files, { targets: TARGETS }), "kernels.ptx");

for (const [title, section, expected] of [
  [
    "each thread has its own, by any kind of address",
    "shapes",
    [1, 200, 450, 5120].map((count) => `0 wrong of ${count}`),
  ],
  ["kernels on two streams share the pool", "two_streams", ["0 wrong of 3072", "0 wrong of 1400"]],
  ["printf reads its arguments there", "printing", ["200000", "CUDA_SUCCESS"]],
  ["blocks that fit the pool can wait for each other", "few_meet", ["CUDA_SUCCESS"]],
  ["blocks that might wait for ever fail instead", "many_meet", ["CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"]],
  ["no block waits for the memory of one that has trapped", "trapping", ["CUDA_ERROR_LAUNCH_FAILED"]],
]) {
  test(title, () => {
    for (const target of TARGETS)
      assert.equal(output([program, section, ptx], { ZLUDA_SIMULATE: target }).trim().split("\n"), expected, target);
  });
}

test.run();
