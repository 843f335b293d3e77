// `npm run build:windows`: cross-builds the DLLs and programs into build/windows/, installing what that needs.
// npm also runs it before it packs, so that the package carries them.
import { Command } from "commander";
import { buildWindows, installWindowsTools, tidyWindows } from "./native/windows.js";
import { say, SetupError, setUp } from "./setup/commands.js";

const options = new Command("build-windows")
  .option("--no-handshake", "leave out the answer to the start-up handshake of NVIDIA's runtime")
  .option("--if-possible", "succeed, with a warning, where the tools cannot be installed")
  .option("--tidy [file...]", "run clang-tidy instead of the compiler")
  .parse()
  .opts<{ handshake: boolean; ifPossible?: true; tidy?: true | string[] }>();

await setUp(() => {
  try {
    installWindowsTools();
  } catch (error) {
    if (!(error instanceof SetupError && options.ifPossible)) throw error;
    say(`WARNING: nothing is built for Windows: ${error.message}`);
    return;
  }
  if (!options.tidy) buildWindows(options);
  else if (!tidyWindows(options.tidy === true ? [] : options.tidy)) process.exitCode = 1;
});
