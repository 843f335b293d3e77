// Occupancy, and cooperative grids of that size, which end only if all their blocks are resident.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, output, precompiled, programFile, REAL_HIP } from "./support.js";

const program = build("occupancy.c");
const light = readFileSync(programFile("occupancy.ptx"), "utf8");

/** The same kernel, with `count` values that stay in registers while it waits. */
function holding(count, bounds = ".maxntid 256") {
  const each = (line) => Array.from({ length: count }, (_, index) => line(`held${index}`)).join("\n");
  const loads = `.reg .b32 held<${count}>; mad.wide.u32 at, thread, 0, at;\n${each((held) => `ld.volatile.global.u32 ${held}, [at];`)}`;
  const stores = each((held) => `st.volatile.global.u32 [at + 4], ${held};`);
  return light
    .replace("(.param .u64 counter)", `$& ${bounds}`)
    .replace("red.relaxed", `${loads}\n$&`)
    .replace("MET:", `${stores}\n$&`);
}

const files = { "light.ptx": light, "heavy.ptx": holding(180), "unbounded.ptx": holding(180, "") };
const directory = await precompiled(files, { targets: ["gfx942", "gfx950", "gfx1030", "gfx1100"] });

function blocks(section, target, { file = "light.ptx", release = "" } = {}) {
  const env = { ZLUDA_SIMULATE: target, ZLUDA_SIMULATE_HIP: release };
  return output([program, section, join(directory, file)], env)
    .trim()
    .split("\n")
    .map(Number);
}

test("a multiprocessor holds 2,048 threads in up to 32 blocks, on every release", () => {
  for (const release of ["6.0", "6.3", "7.0"])
    assert.equal(blocks("by_threads", "gfx1100", { release }), [32, 8, 3, 2], release);
  assert.equal(blocks("by_threads", "gfx942"), [32, 8, 3, 2]);
});

test("shared memory is taken in whole units, from 100 KiB on RDNA and CDNA 4 and 64 KiB on CDNA 3", () => {
  for (const release of ["6.0", "6.3", "7.0"])
    assert.equal(blocks("by_shared_memory", "gfx1030", { release }), [10, 5, 2], release);
  assert.equal(blocks("by_shared_memory", "gfx942"), [6, 3, 1]);
  // HIP 6.3 is older than gfx950.
  if (!REAL_HIP) assert.equal(blocks("by_shared_memory", "gfx950"), [10, 5, 2]);
  for (const target of ["gfx1100", "gfx942"]) assert.equal(blocks("available_shared_memory", target), [3, 2]);
});

// With 177 to 192 registers, a SIMD holds 5 waves if it has 1,024 and 8 if it has 1,536. A block puts two on each.
test("registers limit it by the size of the chip's file", () => {
  assert.equal(blocks("once", "gfx1030", { file: "heavy.ptx" }), [2]);
  assert.equal(blocks("once", "gfx1100", { file: "heavy.ptx" }), [4]);
});

test("no block is suggested that needs the general build, and one such block is said to fit", () => {
  assert.equal(blocks("largest", "gfx942"), [1024, 2]);
  assert.equal(blocks("largest", "gfx942", { file: "unbounded.ptx" }), [512, 1]);
});

test("full grids on two streams both end, each in its stream's order", () => {
  assert.equal(blocks("two_streams", "gfx1100"), [3, 3]);
});

test.run();
