// npm run bench -- DIR [SECTION...]: the figures of docs/performance.md. DIR holds the corpus, as for `npm run corpus`.
import { buildNative } from "../scripts/native/linux.js";
import { setUp, SetupError } from "../scripts/setup/commands.js";
import { installTools, TO_TEST } from "../scripts/setup/tools.js";
import { conclude } from "../scripts/test-runner.js";
import { codeQuality } from "./code-quality.js";
import { coldCompile } from "./cold-compile.js";
import { compileTime } from "./compile-time.js";
import { firstRun } from "./first-run.js";
import { largeLibrary } from "./large-library.js";
import { misses } from "./misses.js";
import { corpusPackage, fromUser, getPackage } from "./packages.js";
import { realKernels } from "./real-kernels.js";
import type { Benchmark, FindPackage } from "./runs.js";
import { scaling } from "./scaling.js";

const SECTIONS: Readonly<Record<string, Benchmark>> = {
  "code-quality": codeQuality,
  "real-kernels": realKernels,
  misses,
  "first-run": firstRun,
  "compile-time": compileTime,
  "cold-compile": coldCompile,
  scaling,
  "large-library": largeLibrary,
};

await setUp(async () => {
  const [directory, ...chosen] = process.argv.slice(2);
  const names = Object.keys(SECTIONS);
  if (!directory || !chosen.every((name) => names.includes(name))) {
    throw new SetupError(`usage: npm run bench -- DIR [SECTION...], where the sections are ${names.join(", ")}`);
  }
  installTools(TO_TEST);
  buildNative();

  const findPackage: FindPackage = (name) => getPackage(corpusPackage(name), fromUser(directory));
  const counts = { passed: 0, failed: 0 };
  for (const section of chosen.length > 0 ? chosen : names) {
    console.log(`\n== ${section}`);
    const figures = await (SECTIONS[section] as Benchmark)(findPackage, fromUser(directory));
    for (const { name, value, atMost = Infinity, atLeast = -Infinity } of figures) {
      const holds = value <= atMost && value >= atLeast;
      const bound = atMost < Infinity ? `at most ${atMost}` : `at least ${atLeast}`;
      console.log(`${holds ? "ok  " : "MISS"} ${name}: ${Number(value.toPrecision(3))} (${bound})`);
      counts[holds ? "passed" : "failed"]++;
    }
  }
  conclude(counts);
});
