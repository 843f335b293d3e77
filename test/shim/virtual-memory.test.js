// Virtual memory works as on NVIDIA's driver, or the device says that it has none.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, IMITATION, KERNELS, output, precompiled, recordedSections, run } from "./support.js";

const directory = await precompiled({ "kernels.ptx": KERNELS });
const program = build("virtual_memory.c", { directory });

for (const [section, recorded] of recordedSections("virtual_memory")) {
  test(`prints what NVIDIA's driver did: ${section}`, () =>
    assert.fixture(output([program, section, join(directory, "kernels.ptx")]), recorded));
}

for (const release of ["6.0", "6.1"]) {
  test(`HIP ${release} has none, and the shim says why`, () => {
    const { stdout, messages } = run([program, "support"], { ...IMITATION, ZLUDA_SIMULATE_HIP: release });
    assert.match(stdout, "is_supported = 0");
    assert.equal(stdout.match(/CUDA_\w+/g), Array(3).fill("CUDA_ERROR_NOT_SUPPORTED"));
    assert.match(messages.join("\n"), "needs HIP 6.3 or later");
  });
}

test.run();
