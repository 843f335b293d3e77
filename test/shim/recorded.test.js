// Each section of these programs prints on the shim what it printed on NVIDIA's driver (see record.sh).
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, KERNELS, output, precompiled, recordedSections } from "./support.js";

const directory = await precompiled({ "kernels.ptx": KERNELS }, { targets: ["gfx1100", "gfx942"] });

for (const name of ["mistakes", "everyday", "older_calls", "newer_calls"]) {
  const program = build(`${name}.c`, { directory });
  const sections = recordedSections(name);

  test(`${name}: every section is recorded`, () =>
    assert.equal(output([program]).trim().split("\n"), [...sections.keys()]));
  for (const [section, recorded] of sections) {
    test(`${name}: ${section}`, () =>
      assert.fixture(output([program, section, join(directory, "kernels.ptx")]), recorded));
  }
  if (name === "everyday")
    test(`${name}: the same with waves of 64`, () => {
      for (const [section, recorded] of sections)
        assert.fixture(
          output([program, section, join(directory, "kernels.ptx")], { ZLUDA_SIMULATE: "gfx942" }),
          recorded,
        );
    });
}

test.run();
