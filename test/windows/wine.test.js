// The launcher, the DLLs and cuda_check.exe under Wine. The suites share one prefix, since making one takes seconds.
import { test } from "uvu";
import { findProgram } from "../../dist/support/toolchain.js";

const absent = ["wine", "x86_64-w64-mingw32-gcc"].find((name) => !findProgram(name));
if (absent) {
  console.error(`The tests for Windows are skipped: ${absent} is not installed. ".ci/run windows" installs it.`);
  test.skip("Windows, under Wine", () => undefined);
} else {
  const { buildWindows } = await import("../../dist/scripts/native/windows.js");
  buildWindows({ handshake: true });
  for (const suite of ["loading", "launcher", "hip", "stores"]) await import(`./${suite}.js`);
}

test.run();
