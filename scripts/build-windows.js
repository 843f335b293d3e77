// `npm run build:windows`: cross-builds the DLLs and programs into build/windows/, installing what that needs.
// npm also runs it before it packs, so that the package carries them.
import { parseArgs } from "node:util";
import { say, SetupError, setUp } from "../dist/scripts/setup/commands.js";

const flag = { type: "boolean" };
const { values, positionals } = parseArgs({
  options: { "no-handshake": flag, "if-possible": flag, tidy: flag },
  allowPositionals: true,
});

async function installCompilers() {
  const { installTools, TO_BUILD_WINDOWS } = await import("../dist/scripts/setup/tools.js");
  const { detours } = await import("../dist/scripts/setup/windows.js");
  try {
    installTools(TO_BUILD_WINDOWS);
    detours();
  } catch (error) {
    if (!(error instanceof SetupError && values["if-possible"])) throw error;
    say(`WARNING: nothing is built for Windows: ${error.message}`);
    process.exit(0);
  }
}

await setUp(async () => {
  await installCompilers();
  const { buildWindows, tidyWindows } = await import("./native/windows.js");
  const work = values.tidy
    ? tidyWindows(positionals.length > 0 ? positionals : undefined)
    : buildWindows({ handshake: !values["no-handshake"] });
  await work.catch((error) => {
    console.error(`build-windows: ${error.message}`);
    process.exitCode = 1;
  });
});
