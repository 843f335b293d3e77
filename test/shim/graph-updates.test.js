// Updates of graphs print on the shim what they printed on NVIDIA's driver (see record.sh).
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, KERNELS, output, precompiled, recordedSections } from "./support.js";

const directory = await precompiled({ "kernels.ptx": KERNELS });
const program = build("graph_updates.c", { directory });
const sections = recordedSections("graph_updates");

test("every section is recorded", () => assert.equal(output([program]).trim().split("\n"), [...sections.keys()]));

for (const [section, recorded] of sections) {
  test(section, () => assert.fixture(output([program, section, join(directory, "kernels.ptx")]), recorded));
}

test("an update reaches the kernels of a child graph", () => {
  const children = build("child_update.c", { directory });
  assert.equal(output([children, "child_update", join(directory, "kernels.ptx")]).match(/\d+$/gm), ["1", "11"]);
});

test.run();
