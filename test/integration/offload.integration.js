// Programs that GCC offloads print in the simulator what they printed on an NVIDIA GPU, with nothing left to compile.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { here, recorded, TARGETS } from "./cuda-programs.js";
import { output, SHIM } from "../shim/support.js";
import { shell } from "./support.js";
import { dirname } from "node:path";

for (const name of ["openmp", "openacc"]) {
  const [program, store] = [scratchFile(""), scratchTree()];
  const offloading = [`-f${name}`, "-foffload=nvptx-none", "-foffload-options=-lm -latomic"];
  shell(["gcc", "-O2", ...offloading, here(`programs/offload/${name}.c`), "-lm", "-o", program]);
  assert.ok((await precompile([program], { targets: TARGETS, out: store })).ok);
  for (const target of TARGETS) {
    test(`${name} on ${target}`, () => {
      const env = { ZLUDA_STORE: store, ZLUDA_SIMULATE: target, LD_LIBRARY_PATH: dirname(SHIM) };
      assert.is(output([program], env), recorded(name));
    });
  }
}

test.run();
