// NVIDIA's own libcurand, precompiled, gives in the simulator the integers that it gave on an NVIDIA GPU. Seeding
// MT19937 takes minutes there, so it runs only when asked for: node test/integration/curand.integration.js --all
import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { cc, output, SHIM } from "../shim/support.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { here, recorded, TARGETS } from "./cuda-programs.js";
import { condaPrefix } from "./support.js";

const library = realpathSync(join(condaPrefix("libcurand", ["libcurand=10.3.10.19"]), "lib/libcurand.so.10"));
const [program, store] = [scratchFile(""), scratchTree()];
cc(here("programs/curand.c"), SHIM, library, `-Wl,-rpath,${dirname(library)}`, "-o", program);
const report = await precompile([library], {
  targets: TARGETS,
  out: store,
  profiles: [here("recorded/curand.profile")],
});

test("only the kernels of the profile are compiled", () => {
  assert.equal([report.ok, new Set(report.kernels.map(({ name }) => name)).size], [true, 10]);
});

for (const line of recorded("curand").trimEnd().split("\n")) {
  const [generator] = line.split(":");
  if (generator === "MT19937" && !process.argv.includes("--all")) continue;
  for (const target of TARGETS) {
    test(`${generator} on ${target}`, () => {
      const env = { ZLUDA_STORE: store, ZLUDA_SIMULATE: target };
      assert.is(output([program, generator], env, { timeout: 0 }), `${line}\n`);
    });
  }
}

test.run();
