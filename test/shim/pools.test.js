// Stream-ordered allocation works as on NVIDIA's driver, with no help from HIP's pools.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, KERNELS, output, precompiled, recordedSections } from "./support.js";

const program = build("pools.c");

for (const [section, recorded] of recordedSections("pools")) {
  test(`prints what NVIDIA's driver did: ${section}`, () => assert.fixture(output([program, section]), recorded));
}

const directory = await precompiled({ "kernels.ptx": KERNELS });
const own = build("own_pools.c", { directory });

test("a pool does not keep every size that it has ever served", () =>
  assert.is(output([own, "growing_sizes"]), "peak < 1024 * MIB = 1\n"));

test("another device may use a pool that has let it in", () =>
  assert.is(
    output([own, "peer_access", join(directory, "kernels.ptx")], { ZLUDA_SIMULATE: "gfx1100,gfx1100" }),
    "word_at(address) = 12\n",
  ));

test.run();
