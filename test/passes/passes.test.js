// Each pass from text to text: PASS.ptx goes in, and PASS.mir is the IR after that pass, for gfx1100
// unless the pass concerns another target alone.
// With UPDATE_DUMPS=1, this writes the .mir files. Read the difference before you commit it.
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { dumpKernel, PASS_NAMES } from "../../dist/amdgpu-backend/dump.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { outline } from "../ptx-frontend/support.js";

const fileOf = (name) => new URL(name, import.meta.url);
const inputOf = (pass) => outline(readFileSync(fileOf(`${pass}.ptx`), "latin1"));
const dump = ({ kernels }, pass, target = "gfx1100") =>
  kernels.map((kernel) => dumpKernel(kernel, findTarget(target), pass)).join("\n");
const TARGETS = { "mma-convergence": "gfx942" };

PASS_NAMES.forEach((pass, index) => {
  test(pass, () => {
    const after = (last) => dump(inputOf(pass), last, TARGETS[pass]);
    const output = after(pass);
    if (process.env.UPDATE_DUMPS) writeFileSync(fileOf(`${pass}.mir`), output);
    assert.fixture(output, readFileSync(fileOf(`${pass}.mir`), "utf8").replaceAll("\r", ""));
    if (index > 0) assert.is.not(output, after(PASS_NAMES[index - 1]), "its input gives it nothing to do");
  });
});

test("products are neither paired nor carried on a chip without a matrix unit", () => {
  const module = inputOf("mma-accumulators");
  assert.is(dump(module, "mma-accumulators", "gfx1030"), dump(module, "parse", "gfx1030"));
});

test.run();
