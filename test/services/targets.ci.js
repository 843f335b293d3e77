// The shim describes a texture to each family of chips in another way.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { ROOT, run } from "../shim/support.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { tool } from "../support/tools.js";

const TARGETS = ["gfx900", "gfx942", "gfx1010", "gfx1030", "gfx1201"];
const IMAGES = [tool("python3"), join(ROOT, "test/services/images.py")];

const store = join(scratchTree(), "store");
await precompile([scratchFile(execFileSync(IMAGES[0], [IMAGES[1], "--ptx"]))], { targets: TARGETS, out: store });

for (const target of TARGETS) {
  test(`${target}: the inline lookups agree with the sampler`, () => {
    const play = (scene) => run([...IMAGES, scene], { ZLUDA_SIMULATE: target, ZLUDA_STORE: store }).stdout;
    assert.equal([play("short_cuts"), play("infinities")], ["compared 2016\n", "1.5 inf nan -inf\n"]);
  });
}

test.run();
