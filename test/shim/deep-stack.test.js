// Stacks beyond the 16 KiB that HIP gives a kernel that recurses.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { makeStale } from "../support/precompiler.js";
import { build, IMITATION, NATIVE, output, precompiled, programFile, run } from "./support.js";

const TARGETS = ["gfx942", "gfx1030", "gfx1100"];
const program = build("deep_stack.c");
const files = { "deep_stack.ptx": readFileSync(programFile("deep_stack.ptx"), "utf8") };
const ptx = join(await precompiled(files, { targets: TARGETS }), "deep_stack.ptx");

const sumTo = (depth) => String((depth * (depth + 1)) / 2);
const OVERFLOW = "CUDA_ERROR_ILLEGAL_ADDRESS";

for (const [title, section, expected] of [
  ["a kernel has the stack that the limit gives", "limit_set_first", [sumTo(1000)]],
  ["a kernel that has run gets more when the limit is raised", "limit_raised", [10, 50, 1000].map(sumTo)],
  ["the largest stack is one that the chip allows, and is still checked", "largest_limit", [sumTo(1500), OVERFLOW]],
  ["a large frame leaves room for calls, and is still checked", "large_frames", [sumTo(10), sumTo(10), OVERFLOW]],
  ["a graph's node keeps its function at any limit", "in_a_graph", [sumTo(1000), "same", "same", sumTo(1000)]],
]) {
  test(title, () => {
    for (const target of TARGETS)
      assert.equal(output([program, section, ptx], { ZLUDA_SIMULATE: target }).trim().split("\n"), expected, target);
  });
}

test("a callee can choose its frame's address, and step back from it", async () => {
  const targets = ["gfx906", "gfx90a", "gfx1010", ...TARGETS, "gfx1201"];
  const frames = await precompiled({ "frames.ptx": readFileSync(programFile("frames.ptx")) }, { targets });
  const expected = `${Number(sumTo(1000)) + 1001 * 507}\n`;
  for (const target of targets) {
    const command = [program, "limit_set_first", join(frames, "frames.ptx")];
    assert.is(output(command, { ZLUDA_SIMULATE: target }), expected, target);
  }
});

const stackSizes = build("stack-sizes.c", {
  flags: ["-shared", "-fPIC", "-Wl,--no-as-needed", IMITATION.ZLUDA_HIP_LIB, `-Wl,-rpath,${NATIVE}/simulator`],
});

/** The stacks that one kernel gets at limits of 1,024, 4,000 and 65,536 bytes. */
function stacks(target, multiprocessors, file = ptx) {
  const env = {
    ...IMITATION,
    ZLUDA_HIP_LIB: stackSizes,
    ZLUDA_SIMULATE: target,
    ZLUDA_SIMULATE_MULTIPROCESSORS: `${multiprocessors}`,
  };
  const { stdout, messages } = run([program, "limit_raised", file], env);
  assert.is(stdout, `${[10, 50, 1000].map(sumTo).join("\n")}\n`);
  return messages.filter((line) => /^\d+$/.test(line)).map(Number);
}

test("the default stack of a Radeon fits the 140 MiB of scratch that ROCr keeps between launches", () => {
  for (const [multiprocessors, units] of [
    [48, 96],
    [40, 84],
    [16, 32],
  ]) {
    const [byDefault, raised] = stacks("gfx1100", multiprocessors);
    assert.ok(byDefault > 1400 && byDefault * 32 * 32 * units <= 140 << 20, `${byDefault} for ${units} units`);
    assert.ok(raised > 32000);
  }
});

test("the default stack is not cut where too little would be left", () => {
  assert.ok(stacks("gfx942", 304)[0] > 8192);
});

test("nor is it cut for an older compiler's code, which may not check it", async () => {
  const directory = await precompiled(files);
  makeStale(join(directory, ".zluda"));
  assert.ok(stacks("gfx1100", 48, join(directory, "deep_stack.ptx"))[0] > 8192);
});

test.run();
