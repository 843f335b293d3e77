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

const launches = build("graph_launches.c", { directory });
const printed = (section) => output([launches, section, join(directory, "kernels.ptx")]);

test("an update reaches the kernels of a child graph", () =>
  assert.equal(printed("child_update").match(/\d+$/gm), ["1", "11"]));

test("a launch outlives its executable", () => assert.is(printed("destroyed"), "open\nfirst\n"));

test("a launch keeps its parameters, and the next one waits for it on any stream", () =>
  assert.is(printed("changed_and_launched_elsewhere"), "open\nfirst\nsecond\n"));

test.run();
