// Sweeps the opcodes, so that the list of instructions that are not simulated is the whole list.
import fs from "node:fs";
import path from "node:path";
import glob from "fast-glob";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { execute, NATIVE, program, ROOT } from "./support.js";

const test = suite("simulator: coverage");

/** The patterns in the list under "Not simulated" in the manual. */
function documentedGaps() {
  const section = fs.readFileSync(path.join(ROOT, "docs/simulator.md"), "utf8").split("### Not simulated")[1];
  const rows = section.split("\n#")[0].match(/^[- ] .*/gm);
  const patterns = [...rows.join().matchAll(/`(.+?)`/g)].map(([, pattern]) => pattern.replaceAll("*", ".*"));
  return new RegExp(`^(${patterns.join("|")})(_e32|_e64)?$`);
}

/** The object files of one of CMake's targets in simulator/. The library itself exports too little for this test. */
function objectsOf(target, pattern) {
  const sources = glob.sync(pattern, { cwd: path.join(ROOT, "simulator"), ignore: ["**/*windows.c"] });
  return sources.map((source) => path.join(NATIVE, `objects/linux/simulator/CMakeFiles/${target}.dir/${source}.o`));
}

const objects = [
  ...objectsOf("simulated_gpu", "!(amdkfd|hip|libraries|support)/**/*.c"),
  ...objectsOf("simulator", "hip/*.c"),
  ...objectsOf("simulator_support", "support/*.c"),
];

for (const target of ["gfx900", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201"]) {
  test(`${target}: every mnemonic is decoded, or documented as not simulated`, () => {
    const lines = execute(program("coverage", [...objects, "-Wl,--wrap=fatal"]), [target])
      .toString()
      .split("\n");
    const marked = (mark) => lines.filter((line) => line[0] === mark).map((line) => line.slice(1));
    const gaps = documentedGaps();
    const isGap = (name) => gaps.test(name) || (target.startsWith("gfx9") && /fp8|bf8/.test(name));
    assert.ok(marked("+").length > 800);
    assert.equal(
      marked("-").filter((name) => !isGap(name)),
      [],
    );
    assert.equal(marked("+").filter(isGap), []);
  });
}

test.run();
