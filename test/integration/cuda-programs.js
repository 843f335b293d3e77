// Builds the programs in programs/, and runs them in the simulator. recorded/ has what they print on an NVIDIA GPU.
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { zluda } from "../launcher/support.js";
import { REAL_HIP, ROOT } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { nvccOf, shell } from "./support.js";

export const TARGETS = (process.env.ZLUDA_TEST_TARGETS || "gfx1100").split(",");

export const here = (path) => join(ROOT, "test/integration", path);
export const recorded = (name) => readFileSync(here(`recorded/${name}.txt`), "utf8");

export function compile(release, name, flags = []) {
  const program = join(scratchTree(), basename(name));
  const libraries = join(dirname(nvccOf(release)), "../targets/x86_64-linux/lib");
  shell([nvccOf(release), ...flags, here(`programs/${name}.cu`), "-Xlinker", `-rpath=${libraries}`, "-o", program]);
  return program;
}

export async function precompiled(...args) {
  const program = compile(...args);
  assert.equal((await precompile([program], { targets: TARGETS })).failures, []);
  return program;
}

export const simulate = (program, flags = [], env = {}, target = TARGETS[0]) =>
  zluda(["--simulate", target, ...(REAL_HIP ? ["--real-hip"] : []), ...flags, "--", program], {
    env: { HIP_PATH: REAL_HIP, ZLUDA_JIT: "0", XDG_CACHE_HOME: scratchTree(), ...env },
  });

export function assertPrintsRecorded(program, name) {
  for (const target of TARGETS) {
    const { stdout, stderr, status } = simulate(program, [], {}, target);
    assert.equal([target, stderr, status], [target, "", 0]);
    assert.fixture(stdout, recorded(name), target);
  }
}
