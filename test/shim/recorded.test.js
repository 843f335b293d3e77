// Each section of these programs prints on the shim what it printed on NVIDIA's driver (see record.sh).
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, KERNELS, output, precompiled } from "./support.js";

const directory = await precompiled({ "kernels.ptx": KERNELS });

for (const name of ["mistakes", "everyday"]) {
  const program = build(`${name}.c`, { directory });
  const [, ...parts] = readFileSync(new URL(`recorded/${name}.txt`, import.meta.url), "utf8").split(/^# (\w+)\n/m);
  const sections = parts.filter((_, index) => index % 2 === 0);

  test(`${name}: every section is recorded`, () => assert.equal(output([program]).trim().split("\n"), sections));
  sections.forEach((section, index) => {
    test(`${name}: ${section}`, () => {
      assert.fixture(output([program, section, join(directory, "kernels.ptx")]), parts[2 * index + 1]);
    });
  });
}

test.run();
