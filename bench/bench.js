// npm run bench -- DIR [SECTION...]: the figures of docs/performance.md. DIR holds the corpus, as for `npm run corpus`.
import { buildNative } from "../dist/scripts/setup/native.js";
import { SetupError, setUp } from "../dist/scripts/setup/commands.js";
import { conclude } from "../dist/scripts/test-runner.js";
import { fromUser, getPackage, readTable } from "./packages.js";

/** Each is a file here. Its default export takes a way to find a package, and gives figures with their bounds. */
const SECTIONS = ["code-quality", "compile-time", "scaling", "large-library"];

await setUp(async () => {
  const [directory, ...chosen] = process.argv.slice(2);
  if (!directory || !chosen.every((name) => SECTIONS.includes(name))) {
    throw new SetupError(`usage: npm run bench -- DIR [SECTION...], where the sections are ${SECTIONS.join(", ")}`);
  }
  const { installTools, TO_TEST } = await import("../dist/scripts/setup/tools.js");
  installTools(TO_TEST);
  buildNative();

  const findPackage = (name) =>
    getPackage(
      readTable().find((row) => row.name === name),
      fromUser(directory),
    );
  const counts = { passed: 0, failed: 0 };
  for (const section of chosen.length > 0 ? chosen : SECTIONS) {
    console.log(`\n== ${section}`);
    const { default: run } = await import(`./${section}.js`);
    for (const { name, value, atMost = Infinity, atLeast = -Infinity } of await run(findPackage)) {
      const holds = value <= atMost && value >= atLeast;
      const bound = atMost < Infinity ? `at most ${atMost}` : `at least ${atLeast}`;
      console.log(`${holds ? "ok  " : "MISS"} ${name}: ${Number(value.toPrecision(3))} (${bound})`);
      counts[holds ? "passed" : "failed"]++;
    }
  }
  conclude(counts);
});
