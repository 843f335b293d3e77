// Captures print on the shim what they printed on NVIDIA's driver (see record.sh), whichever release of HIP is beneath.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, KERNELS, output, precompiled, recordedSections } from "./support.js";

const directory = await precompiled({ "kernels.ptx": KERNELS });
const program = build("captures.c", { directory });
const sections = recordedSections("captures");

test("every section is recorded", () => assert.equal(output([program]).trim().split("\n"), [...sections.keys()]));

// HIP 6.1 invalidates no capture.
for (const release of ["6.3", "6.1"]) {
  for (const [section, recorded] of sections) {
    test(`${section}, on HIP ${release}`, () =>
      assert.fixture(
        output([program, section, join(directory, "kernels.ptx")], { ZLUDA_SIMULATE_HIP: release }),
        recorded,
      ));
  }
}

test.run();
