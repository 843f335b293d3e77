// `npm start -- ARG...`: installs and builds what is missing, then is zluda_precompile. With no ARG, runs the example.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { runExample } from "./example.js";
import { buildNative, buildNativeIfPossible } from "./native/linux.js";
import { PACKAGE, ROOT, say, SetupError, setUp } from "./setup/commands.js";
import { installTools, TO_COMPILE, TO_RUN } from "./setup/tools.js";

const NEEDS_NO_LLVM = /^(?:--list|--extract(?:=.*)?|-h|--help|-V|--version)$/;

await setUp(() => {
  if (process.argv.some((argument) => NEEDS_NO_LLVM.test(argument))) return;
  if (process.argv.length === 2) {
    installTools(TO_RUN);
    buildNative();
    process.exit(runExample() ? 0 : 1);
  }
  installTools(TO_COMPILE);
  try {
    buildNativeIfPossible();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(`${error.message}\nPrecompiling does not need the shim, but running programs does.`);
  }
});

// npm runs scripts in the checkout, but the user's paths are relative to where they typed the command.
if (process.env.npm_lifecycle_event === "start") process.chdir(process.env.INIT_CWD ?? ".");
process.argv[1] = join(ROOT, PACKAGE.bin.zluda_precompile);
await import(pathToFileURL(process.argv[1]).href);
