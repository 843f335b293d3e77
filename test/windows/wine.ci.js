// Under Wine, what needs downloads: NVIDIA's runtime and Node for Windows.
import { test } from "uvu";
import { buildWindows } from "../../dist/scripts/native/windows.js";
import { installTools, TO_BUILD_WINDOWS, TO_RUN_WINDOWS } from "../../dist/scripts/setup/tools.js";

installTools([...TO_BUILD_WINDOWS, ...TO_RUN_WINDOWS]);
buildWindows({ handshake: true });
for (const suite of ["runtime", "precompiler", "commands"]) await import(`./${suite}.js`);

test.run();
