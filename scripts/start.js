// `npm start -- ARG...`: installs and builds what is missing, then is zluda_precompile. With no ARG, runs the example.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildNative, buildTypeScript } from "./setup/build.js";
import { readJson, ROOT, say, setUp } from "./setup/commands.js";
import { installNodeModules } from "./setup/node-modules.js";

const NEEDS_NO_LLVM = /^(?:--list|--extract(?:=.*)?|-h|--help|-V|--version)$/;

await setUp(async () => {
  installNodeModules();
  buildTypeScript();
  if (process.argv.some((argument) => NEEDS_NO_LLVM.test(argument))) return;
  const { installTools, TO_COMPILE, TO_RUN } = await import("./setup/tools.js");
  if (process.argv.length === 2) {
    installTools(TO_RUN);
    buildNative();
    const { runExample } = await import("./example.js");
    process.exit(runExample() ? 0 : 1);
  }
  installTools(TO_COMPILE);
  try {
    buildNative("--if-possible");
  } catch (error) {
    say(`${error.message}. Precompiling does not need them, but running programs does.`);
  }
});

// npm runs scripts in the checkout, but the user's paths are relative to where they typed the command.
if (process.env.npm_lifecycle_event === "start") process.chdir(process.env.INIT_CWD ?? ".");
process.argv[1] = join(ROOT, readJson("package.json").bin.zluda_precompile);
await import(pathToFileURL(process.argv[1]).href);
