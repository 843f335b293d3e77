// A quick part of `npm run python`: the frameworks' own kernels, which need none of NVIDIA's large libraries.
import { dirname } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runCheck } from "../../dist/bench/python/checks.js";
import { pythonOf } from "../../dist/bench/python/environments.js";
import { privatePrefix } from "../../dist/support/toolchain.js";

const python = pythonOf("quick", dirname(privatePrefix()));

for (const [check, steps, realHip] of [
  ["cupy", ["elementwise", "kernels", "streams_and_graphs"], true],
  ["numba", ["kernels", "linked_cuda_c", "grid_barrier"], false],
  ["warp", ["kernels_and_graphs", "gradients", "reductions_and_sorting"], false],
]) {
  test(`${check}: ${steps.join(", ")}`, () =>
    assert.ok(runCheck(python, check, steps, { target: "gfx1100", realHip })));
}

test.run();
