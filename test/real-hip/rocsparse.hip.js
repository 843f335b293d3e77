// Our cuSPARSE over AMD's own rocSPARSE, whose kernels the simulator runs, prints what NVIDIA's cuSPARSE did.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { debianPackage } from "../../dist/scripts/setup/debian.js";
import { sectionsOf } from "../../dist/self-test/probes.js";
import { compileProgram, linkProgram, pathOf } from "../libraries/support.js";
import { output, ROOT, SIMULATED } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";

// Debian's is the only one that a registry has. It was built for HIP 5, whose functions HIP 6 still exports.
const libraries = scratchTree();
const rocsparse = join(debianPackage("librocsparse0"), "usr/lib/x86_64-linux-gnu/librocsparse.so.0");
symlinkSync(rocsparse, join(libraries, "librocsparse.so.0"));
symlinkSync(SIMULATED.ZLUDA_HIP_LIB, join(libraries, "libamdhip64.so.5"));

const program = linkProgram(compileProgram("cusparse.c"), pathOf("cusparse12"));
const recorded = sectionsOf(readFileSync(join(ROOT, "test/libraries/recorded/cusparse.txt"), "utf8"));

// It has no mixed types, and no kernels for RDNA 3.
for (const [target, ...sections] of [
  ["gfx1030", "descriptors", "constant_descriptors", "products", "mistakes"],
  ["gfx90a", "products"],
  ["gfx906", "products"],
]) {
  for (const section of sections) {
    test(`${section} on ${target}`, () => {
      const env = { ZLUDA_SIMULATE: target, LD_LIBRARY_PATH: `${SIMULATED.LD_LIBRARY_PATH}:${libraries}` };
      assert.fixture(output([program, section], env), recorded.get(section));
    });
  }
}

test.run();
