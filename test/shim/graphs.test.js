// Graphs print on the shim what they printed on NVIDIA's driver (see record.sh).
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, output, precompiled, programFile, recordedSections } from "./support.js";

const directory = await precompiled({ "graphs.ptx": readFileSync(programFile("graphs.ptx"), "utf8") });
const kernels = join(directory, "graphs.ptx");

for (const name of ["graph_nodes", "graph_memory", "graph_conditions"]) {
  const program = build(`${name}.c`, { directory });
  const sections = recordedSections(name);

  test(`${name}: every section is recorded`, () =>
    assert.equal(output([program]).trim().split("\n"), [...sections.keys()]));
  for (const [section, recorded] of sections) {
    test(`${name}: ${section}`, () => assert.fixture(output([program, section, kernels]), recorded));
  }
}

test.run();
