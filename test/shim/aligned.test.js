// A kernel with a second build for blocks whose width is a multiple of 32.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { withJit } from "../resident/support.js";
import { editRecords, filesIn } from "../support/precompiler.js";
import { build, output, precompiled, programFile, recordedSections, run } from "./support.js";

const PROGRAM = build("aligned.c");
const RECORDED = recordedSections("aligned");
// Only a long kernel leaves anything to a general build.
const PTX = readFileSync(programFile("aligned.ptx"), "utf8").replace(
  "// Padding.",
  "xor.b32 given, given, 0;".repeat(300),
);
const application = () => precompiled({ "aligned.ptx": PTX });
const directory = await application();

for (const [section, recorded] of RECORDED) {
  test(`prints what NVIDIA's driver did: ${section}`, () =>
    assert.fixture(output([PROGRAM, section, join(directory, "aligned.ptx")], withJit()), recorded));
}

test("a kernel that reads no row needs its general build only for several rows of an odd width", () => {
  const { stdout, stderr } = run([PROGRAM, "columns", join(directory, "aligned.ptx")]);
  assert.equal(stdout.split("\n").slice(0, 3), RECORDED.get("columns").split("\n").slice(0, 3));
  assert.match(stderr, /rows of an odd width.* swap_columns\.general, .*zluda --record/);
});

test("the recorded width chooses the build", async () => {
  const altered = await application();
  editRecords(filesIn(altered, ".index")[0], (text) => text.replace("aligned-width=32", "aligned-width=16"));
  const [wide, odd] = output([PROGRAM, "launches", join(altered, "aligned.ptx")]).split("\n");
  const [wideRecorded, oddRecorded] = RECORDED.get("launches").split("\n");
  assert.equal([wide === wideRecorded, odd === oddRecorded], [true, false]);
});

test.run();
