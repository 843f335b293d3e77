// Launches with more shared memory than the GPU has.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { CLI } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { build, output, precompiled, programFile, REAL_HIP, recordedSections, run, SHIM } from "./support.js";

const PROGRAM = build("lds_overflow.c");
const FILES = { "lds_overflow.ptx": readFileSync(programFile("lds_overflow.ptx")) };
const RECORDED = recordedSections("lds_overflow");
const section = (name, directory) => [PROGRAM, name, join(directory, "lds_overflow.ptx")];

const usual = await precompiled(FILES);
const { kernels } = await precompile([usual], { targets: ["gfx1100"] });
const lines = kernels.map(({ module, name }) => `kernel module=${module} name=${name}.spilled\n`);
const both = await precompiled(FILES, { profiles: [scratchFile(`profile version=1\n${lines.join("")}`)] });
// This adds the usual builds, and must keep the others.
await precompile([both], { targets: ["gfx1100"], jobs: 1 });

for (const [name, recorded] of RECORDED) {
  test(`prints what NVIDIA's driver did: ${name}`, () => assert.fixture(output(section(name, both)), recorded));
}

test("a launch that fits needs no LDS overflow build, and one that does not says how to get it", () => {
  const { stdout, stderr } = run(section("sizes", usual));
  assert.match(stdout, /^add_up\(function, 2, 65536\) = 0\n.* failed with CUDA_ERROR_NO_BINARY_FOR_GPU\n$/);
  assert.match(stderr, /more shared memory than the GPU has.* add_up\.spilled, .*zluda --record/);
});

test("the LDS overflow build is compiled on a miss, and recorded", () => {
  const profile = scratchFile("");
  const env = { ZLUDA_JIT: "", ZLUDA_PRECOMPILER: CLI, XDG_CACHE_HOME: scratchTree(), ZLUDA_RECORD: profile };
  assert.fixture(output(section("captured", usual), env), RECORDED.get("captured"));
  assert.equal(readFileSync(profile, "utf8").match(/(?<=name=).*/g), ["add_up", "add_up.spilled"]);
});

// HIP 6.3 is older than gfx950.
if (!REAL_HIP)
  test("gfx950 holds all that compute capability 8.6 has, with no LDS overflow build", async () => {
    const directory = await precompiled(FILES, { targets: ["gfx950"] });
    assert.fixture(output(section("sizes", directory), { ZLUDA_SIMULATE: "gfx950" }), RECORDED.get("sizes"));
  });

test("more than compute capability 8.6 has is refused", () => {
  const greedy = build("lds_overflow.c", { flags: ["-DMOST_SHARED=101377", SHIM] });
  const { stdout } = run([greedy, "sizes", join(both, "lds_overflow.ptx")]);
  assert.match(stdout, /^cuFuncSetAttribute.* failed with CUDA_ERROR_INVALID_VALUE\n$/);
});

test.run();
