// Processes share memory and events, and streams wait on memory, as on NVIDIA's driver.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, KERNELS, output, precompiled, REAL_HIP, recordedSections, SHIM } from "./support.js";

// The shim has a kernel of its own, for the waits that HIP has not.
const directory = await precompiled({ "kernels.ptx": KERNELS, "driver.so": readFileSync(SHIM) });
const kernels = join(directory, "kernels.ptx");

for (const name of ["sharing", "stream_values"]) {
  const program = build(`${name}.c`, { directory });
  const sections = recordedSections(name);
  test(`${name}: every section is recorded`, () =>
    assert.equal(output([program]).trim().split("\n"), [...sections.keys()]));
  for (const [section, recorded] of sections)
    test(`${name}: ${section}`, () => assert.fixture(output([program, section, kernels]), recorded));

  if (name === "sharing" && !REAL_HIP)
    test("HIP 7.1 is given a descriptor, and not its address", () =>
      assert.fixture(
        output([program, "physical_memory", kernels], { ZLUDA_SIMULATE_HIP: "7.1" }),
        sections.get("physical_memory"),
      ));
}

test.run();
