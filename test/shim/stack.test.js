// Kernels that overflow their stacks. The simulator would abort at the first access beyond one.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { compileModule } from "../support/compiled.js";
import { build, output, precompiled, programFile, recordedSections } from "./support.js";

const TARGETS = ["gfx906", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
const PROGRAM = build("stack.c");
// A dollar sign means something to LLVM's inline assembly.
const ptx = readFileSync(programFile("stack.ptx"), "utf8").replaceAll("climb", () => "climb$1");
const directory = await precompiled({ "stack.ptx": ptx }, { targets: TARGETS });

for (const [section, recorded] of recordedSections("stack")) {
  test(`prints what NVIDIA's driver did: ${section}`, () => {
    for (const target of TARGETS)
      assert.fixture(output([PROGRAM, section, join(directory, "stack.ptx")], { ZLUDA_SIMULATE: target }), recorded);
  });
}

test("a kernel that calls without recursing has a fixed stack, and no check", async () => {
  const long = `.func f(.reg .b64 p) { ${"red.global.add.u32 [p], 1; ".repeat(500)} }`;
  const { report, code } = await compileModule(`${long} .entry k() { call f, (0); }`);
  assert.match(code("gfx1100", "k"), /s_swappc/);
  assert.not.match(code("gfx1100", "k"), /s_cbranch/);
  assert.is(report.kernels[0].dynamicStack, false);
});

test.run();
