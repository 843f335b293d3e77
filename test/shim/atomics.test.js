// Atomics are single instructions in device memory. Elsewhere the simulator faults on any that hardware may drop.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchFile } from "../support/scratch.js";
import { build, output, precompiled, programFile, REAL_HIP } from "./support.js";

const PROGRAM = build("atomics.c");
const targets = REAL_HIP ? ["gfx1100"] : ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
const directory = await precompiled({ "atomics.ptx": readFileSync(programFile("atomics.ptx")) }, { targets });

/** Gives the atomic instructions that ran. */
function atomicsIn(section, target, launches) {
  const counts = scratchFile("");
  const env = { ZLUDA_SIMULATE: target, ZLUDA_SIMULATE_COUNTS: counts };
  assert.fixture(output([PROGRAM, section, join(directory, "atomics.ptx")], env), "4560 95 127\n".repeat(launches));
  return [...new Set(readFileSync(counts, "utf8").match(/(?<=(global|flat)_atomic_)\w+/g))].sort();
}

/** RDNA 2 cannot add floats. The two newest chips test no address, and loop only at system scope. */
const IN_DEVICE_MEMORY = {
  gfx90a: ["add_f32", "or", "smax"],
  gfx942: ["add_f32", "cmpswap", "or", "smax"],
  gfx1030: ["cmpswap", "or", "smax"],
  gfx1100: ["add_f32", "max_i32", "or_b32"],
  gfx1201: ["add_f32", "cmpswap_b32", "max_i32", "or_b32"],
};

for (const target of targets) {
  test(`${target}: atomics in device memory`, () =>
    assert.equal(atomicsIn("device", target, 5), IN_DEVICE_MEMORY[target]));

  test(`${target}: atomics in host and managed memory, even by way of a device's pointer`, () =>
    assert.match(atomicsIn("elsewhere", target, 10).join(), "cmpswap"));
}

test.run();
