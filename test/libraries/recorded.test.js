// Each section of these programs prints, in the simulator, what it printed with NVIDIA's libraries (see record.sh).
import { readdirSync, readFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { releasesOf } from "../../dist/scripts/generators/libraries/releases.js";
import { sectionsOf } from "../../dist/self-test/probes.js";
import { withJit } from "../resident/support.js";
import { output, SIMULATED } from "../shim/support.js";
import { compileProgram, linkProgram, pathOf } from "./support.js";

/** The recordings are of the newer releases. These sections use what the older ones lack. */
const NOT_IN = { cublas11: ["gemm_edges"], cusparse11: ["constant_descriptors"], cudnn8: ["about"] };

/** Of the largest number on its line, for the digits that single and double precision are shown with. */
const TOLERANCES = { 4: 2e-5, 10: 1e-11 };

/** The recorded line, if `line` differs from it only by the rounding of the numbers after a "~". */
function forgiveRounding(line, recorded = "") {
  const [[start, numbers], [recordedStart, recordedNumbers]] = [line, recorded].map((text) => text.split(" ~ "));
  if (!numbers || !recordedNumbers || start !== recordedStart) return line;
  const [got, wanted] = [numbers, recordedNumbers].map((text) => text.split(" ").map(Number));
  const tolerance = TOLERANCES[/\.(\d+)/.exec(recordedNumbers)[1].length] * Math.max(10, ...wanted.map(Math.abs));
  return wanted.every((value, index) => Math.abs(got[index] - value) <= tolerance) ? recorded : line;
}

// The programs leave their handles and descriptors to the end of the process. cuDNN's own kernels are compiled once.
const env = { ...withJit(), ASAN_OPTIONS: `${SIMULATED.ASAN_OPTIONS}:detect_leaks=0` };

// A program's name begins with that of its family.
for (const file of readdirSync(new URL("recorded", import.meta.url))) {
  const [family] = file.split(/[-.]/);
  const object = compileProgram(file.replace(".txt", ".c"));
  const recording = sectionsOf(readFileSync(new URL(`recorded/${file}`, import.meta.url), "utf8"));
  const sections = [...recording.keys()];

  for (const { name } of releasesOf(family)) {
    // The newest comes last, only for the names that an older one lacks.
    const program = linkProgram(object, pathOf(name), pathOf(releasesOf(family).at(-1).name));
    test(`${name}: every section is in ${file}`, () => assert.equal(output([program]).trim().split("\n"), sections));
    for (const section of sections.filter((each) => !NOT_IN[name]?.includes(each))) {
      test(`${name}: ${section}`, () => {
        const recorded = recording.get(section);
        const recordedLines = recorded.split("\n");
        const lines = output([program, section], env).split("\n");
        assert.fixture(lines.map((line, index) => forgiveRounding(line, recordedLines[index])).join("\n"), recorded);
      });
    }
  }
}

test.run();
