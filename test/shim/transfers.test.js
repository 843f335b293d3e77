// Copies and fills give the bytes that they gave on NVIDIA's driver, though HIP's pitched ones have faults.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { build, output, recordedSections } from "./support.js";

const program = build("transfers.c");

for (const [section, recorded] of recordedSections("transfers")) {
  test(`prints what NVIDIA's driver did: ${section}`, () => assert.fixture(output([program, section]), recorded));
}

test.run();
