// `npm test [-- FILTER...]`: installs and builds what is missing, then runs the files whose paths contain a FILTER.
import { buildNative } from "./native/linux.js";
import { setUp } from "./setup/commands.js";
import { installTools, TO_TEST } from "./setup/tools.js";
import { conclude, findTests, runTests } from "./test-runner.js";

await setUp(() => {
  installTools(TO_TEST);
  buildNative();
});

conclude(await runTests(findTests(process.argv.slice(2))));
