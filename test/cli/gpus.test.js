import { test } from "uvu";
import * as assert from "uvu/assert";
import { chooseTargets, installedGpus } from "../../dist/pipeline/gpus.js";
import { IMITATION } from "../shim/support.js";
import { machineWith } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";

function choose(env, options = {}) {
  Object.assign(process.env, { HSA_OVERRIDE_GFX_VERSION_2: "" }, env);
  return chooseTargets(options).map(({ name }) => name);
}

test("every supported GPU is a target, and --device picks one in the driver's order", () => {
  const machine = machineWith(110001, 90002, 90010, 90402, ...Array(6).fill(110001), 120001);
  assert.equal(choose(machine), ["gfx1101", "gfx90a", "gfx942", "gfx1201"]);
  assert.equal(installedGpus().slice(0, 2), ["gfx1101", "gfx902"]);
  assert.equal(choose(machine, { device: 10 }), ["gfx1201"]);
  assert.throws(() => choose(machine, { device: 1 }), /gfx902 is not supported/);
  assert.throws(() => choose(machine, { device: 11 }), /no device 11.*10 \(gfx1201\)/);
  assert.throws(() => choose(machineWith(), { device: 0 }), /No AMD GPU was found/);
});

test("HSA_OVERRIDE_GFX_VERSION changes what a GPU is taken for", () => {
  const machine = machineWith(100301, 110003);
  assert.equal(choose({ ...machine, HSA_OVERRIDE_GFX_VERSION: "10.3.0" }), ["gfx1030"]);
  assert.equal(choose({ ...machine, HSA_OVERRIDE_GFX_VERSION_2: "11.0.0" }), ["gfx1031", "gfx1100"]);
  assert.throws(() => choose({ ...machine, HSA_OVERRIDE_GFX_VERSION: "gfx1030" }), /three numbers/);
});

test("named targets win, spelt as HIP's tools print them", () => {
  const machine = machineWith(100301);
  assert.equal(choose(machine, { targets: ["GFX1010:xnack-", "gfx1010", "gfx1200"] }), ["gfx1010", "gfx1200"]);
  assert.equal(choose(machine, { targets: ["gfx90a:sramecc+:xnack-"] }), ["gfx90a"]);
  assert.throws(() => choose(machine, { targets: ["gfx1100"], device: 0 }), /not both/);
});

test("in WSL 2, which has no amdkfd, the GPUs are all that HIP finds, in its order", () => {
  const wsl = { ZLUDA_SYSFS: scratchTree({ "class/misc/dxg/dev": "10:127\n" }), HSA_OVERRIDE_GFX_VERSION: "" };
  const before = { ...process.env };
  try {
    const hip = { ...IMITATION, CUDA_VISIBLE_DEVICES: "-1" };
    assert.equal(choose({ ...wsl, ...hip, ZLUDA_SIMULATE: "gfx1036,gfx803,gfx1201" }), ["gfx1036", "gfx1201"]);
    assert.equal(choose({}, { device: 2 }), ["gfx1201"]);
    assert.throws(() => choose({ ZLUDA_SIMULATE: "gfx803" }), /gfx803 is not supported/);
  } finally {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, before);
  }
});

test.run();
