// Graphs print on the shim what they printed on NVIDIA's driver (see record.sh).
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, IMITATION, output, precompiled, programFile, recordedSections } from "./support.js";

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

const own = build("own_graphs.c", { directory });

/** The last word of each line. */
const results = (section, env) =>
  output([own, section, kernels], env).replaceAll("CUDA_ERROR_", "").match(/\S+$/gm).join(" ");

test("an ordinary graph is one launch of HIP's, and its updates need no new instantiation", () => {
  const flags = [
    "-shared",
    "-fPIC",
    "-Wl,--no-as-needed",
    IMITATION.ZLUDA_HIP_LIB,
    `-Wl,-rpath,${dirname(IMITATION.ZLUDA_HIP_LIB)}`,
  ];
  const counting = build("counting-hip.c", { directory, flags });
  assert.is(
    results("ordinary", { ...IMITATION, ZLUDA_HIP_LIB: counting }),
    "hipGraphInstantiateWithFlags hipGraphLaunch 123 hipGraphLaunch 145 hipGraphLaunch 623",
  );
});

test("a graph in itself, and a destroyed event, node or module, give errors", () =>
  assert.is(results("mistakes"), "INVALID_VALUE INVALID_HANDLE INVALID_VALUE INVALID_HANDLE"));

test("a library's captured work keeps its place in a clone, an update, a child and a body", () =>
  assert.is(results("library_work"), "0 123 9 423 1235 623"));

test("a condition is decided while the program waits for the device", () =>
  assert.is(results("waits_beside_a_condition"), "231 231 231"));

test("a wait on memory is queued after the other branches", () => assert.is(results("waiting_branch"), "12"));

test("random graphs run every node after all that it depends on", () => assert.is(results("random_graphs"), "1 0"));

test("a block is used again thousands of nodes after it was freed", () => assert.is(results("distant_reuse"), "1"));

test("each node runs on its own device, whichever the stream has", () =>
  assert.is(results("two_devices", { ZLUDA_SIMULATE: "gfx1100,gfx1100" }), "123 123123 123123123"));

test("a recapture changes the nodes that differ, and fails for another shape or if its callback says so", () =>
  assert.is(
    results("recapture"),
    "0 1 12 13 STREAM_CAPTURE_INVALIDATED 2 INVALID_VALUE STREAM_CAPTURE_INVALIDATED 0 NOT_PERMITTED STREAM_CAPTURE_INVALIDATED",
  ));

test.run();
