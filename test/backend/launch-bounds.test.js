// A kernel without launch bounds that needs many registers is built for the blocks that NVIDIA's chips could run.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KernelCompiler } from "../../dist/amdgpu-backend/compile-kernel.js";
import { findTarget } from "../../dist/amdgpu-backend/targets.js";
import { outline } from "../ptx-frontend/support.js";
import { compileModule } from "../support/compiled.js";

/** It loads `count` words, from a place that depends on `index`, before it stores any. */
function kernel(count, { directive = "", index = "%tid.x" } = {}) {
  const each = (line) => Array.from({ length: count }, (_, at) => line(`v${at}`, `[a+${12 * at}]`)).join("\n");
  return `.entry k(.param .u64 data) ${directive} { .reg .b64 a; .reg .b32 t, v<${count}>;
    ld.param.u64 a, [data]; mov.u32 t, ${index}; mad.wide.u32 a, t, 4, a;
    ${each((value, address) => `ld.global.b32 ${value}, ${address};`)} bar.sync 0;
    ${each((value, address) => `st.global.b32 ${address.replace("+", "+4+")}, ${value};`)} }`;
}

function assumed(text, variant) {
  const [only] = outline(`.version 8.7\n.target sm_86\n.address_size 64\n${text}`).kernels;
  return new KernelCompiler(only, variant).transform(findTarget("gfx1100")).assumedThreads;
}

test("the more registers it needs, the smaller the block", () =>
  assert.equal(
    [125, 140, 230].map((count) => assumed(kernel(count))),
    [undefined, 512, 256],
  ));

test("the overflow build assumes as much, and the general builds nothing", () =>
  assert.equal(
    [".spilled", ".general", ".spilled.general"].map((variant) => assumed(kernel(230), variant)),
    [256, undefined, undefined],
  ));

test("what the kernel declares comes first", () => {
  for (const directive of [".maxntid 1024", ".reqntid 512", ".maxnreg 64"])
    assert.is(assumed(kernel(230, { directive })), undefined, directive);
});

test("values that all threads share do not count", () =>
  assert.is(assumed(kernel(230, { index: "%ctaid.x" })), undefined));

test("so it does not spill, where its general build does", async () => {
  const targets = ["gfx942", "gfx1100"];
  const compiled = await compileModule(kernel(230), targets, ["--all-variants"]);
  for (const target of targets) {
    assert.not.match(compiled.code(target, "k"), /scratch_/);
    assert.match(compiled.code(target, "k.general"), /scratch_/);
  }
});

test.run();
