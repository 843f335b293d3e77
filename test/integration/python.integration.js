// A quick part of `npm run python`: the frameworks' own kernels, which need none of NVIDIA's large libraries.
import { dirname } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { runCheck } from "../../dist/bench/python/checks.js";
import { pythonOf } from "../../dist/bench/python/environments.js";
import { privatePrefix } from "../../dist/support/toolchain.js";

const [quick, pycuda] = ["quick", "pycuda"].map((name) => pythonOf(name, dirname(privatePrefix())));

for (const [python, check, steps, realHip] of [
  [quick, "cupy", ["elementwise", "kernels", "streams_and_graphs"], true],
  [quick, "numba", ["kernels", "linked_cuda_c", "grid_barrier"], false],
  [quick, "warp", ["kernels_and_graphs", "conditional_graphs", "gradients", "reductions_and_sorting"], false],
  [pycuda, "pycuda", ["kernels", "older_launch", "arrays", "contexts", "sharing"], true],
]) {
  test(`${check}: ${steps.join(", ")}`, () =>
    assert.ok(runCheck(python, check, steps, { target: "gfx1100", realHip })));
}

test.run();
