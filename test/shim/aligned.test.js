// A kernel with a second build for blocks whose width is a multiple of 32.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { editRecords, filesIn } from "../support/precompiler.js";
import { build, output, precompiled, programFile, recordedSections } from "./support.js";

const PROGRAM = build("aligned.c");
const RECORDED = recordedSections("aligned");
const application = () => precompiled({ "aligned.ptx": readFileSync(programFile("aligned.ptx")) });
const directory = await application();

for (const [section, recorded] of RECORDED) {
  test(`prints what NVIDIA's driver did: ${section}`, () =>
    assert.fixture(output([PROGRAM, section, join(directory, "aligned.ptx")]), recorded));
}

test("the recorded width chooses the build", async () => {
  const altered = await application();
  editRecords(filesIn(altered, ".index")[0], (text) => text.replace("aligned-width=32", "aligned-width=16"));
  const [wide, odd] = output([PROGRAM, "launches", join(altered, "aligned.ptx")]).split("\n");
  const [wideRecorded, oddRecorded] = RECORDED.get("launches").split("\n");
  assert.equal([wide === wideRecorded, odd === oddRecorded], [true, false]);
});

test.run();
