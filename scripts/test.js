// `npm test [-- FILTER...]`: installs and builds what is missing, then runs the files whose paths contain a FILTER.
import { buildNative, buildTypeScript } from "./setup/build.js";
import { setUp } from "./setup/commands.js";
import { installNodeModules } from "./setup/node-modules.js";
import { conclude, findTests, runTests } from "./test-runner.js";

await setUp(async () => {
  installNodeModules();
  buildTypeScript();
  const { installTools, TO_TEST } = await import("./setup/tools.js");
  installTools(TO_TEST);
  buildNative();
});

conclude(await runTests(findTests(process.argv.slice(2))));
