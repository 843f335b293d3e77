// NVIDIA's own libcurand, precompiled, gives in the simulator the integers that it gave on an NVIDIA GPU. Seeding
// MT19937 takes minutes there, so it runs only when asked for: node test/integration/curand.integration.js --all
import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { precompile } from "../../dist/cli/index.js";
import { cc, output, ROOT, SHIM } from "../shim/support.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { condaPrefix } from "./support.js";

const library = realpathSync(join(condaPrefix("libcurand", ["libcurand=10.3.10.19"]), "lib/libcurand.so.10"));
const [program, store] = [scratchFile(""), scratchTree()];
cc(join(ROOT, "test/integration/programs/curand.c"), SHIM, library, `-Wl,-rpath,${dirname(library)}`, "-o", program);
await precompile([library], { targets: ["gfx1100"], out: store });

for (const line of readFileSync(new URL("recorded/curand.txt", import.meta.url), "utf8")
  .trimEnd()
  .split("\n")) {
  const [generator] = line.split(":");
  if (generator === "MT19937" && !process.argv.includes("--all")) continue;
  test(generator, () => assert.is(output([program, generator], { ZLUDA_STORE: store }, { timeout: 0 }), `${line}\n`));
}

test.run();
