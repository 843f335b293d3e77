// Compares what Node for Windows finds in a folder with what Linux does.
import { join } from "node:path";
import * as assert from "uvu/assert";
import { runJson, snapshot } from "../support/precompiler.js";
import { PRECOMPILER } from "./node.js";
import { folder, output, windowsPath } from "./wine.js";

/** Returns the totals, and the number of files extracted. */
export async function assertSameInventory(cwd) {
  const onWindows = (...args) =>
    JSON.parse(output([PRECOMPILER, ".", ...args, "--json"], {}, { cwd, timeout: 600_000 }).replaceAll("\\\\", "/"));
  const { report: listed } = await runJson([".", "--list"], { cwd });
  assert.ok(listed.totals.kernels > 0);
  assert.equal(onWindows("--list"), listed);

  const [here, there] = [join(folder(), "out"), join(folder(), "out")];
  const { report: extracted } = await runJson([".", "--extract", there], { cwd });
  assert.is(onWindows("--extract", windowsPath(here)).extracted.length, extracted.extracted.length);
  assert.equal(snapshot(here), snapshot(there));
  return { ...listed.totals, extracted: extracted.extracted.length };
}
