import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratchTree } from "../support/scratch.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const copy = scratchTree({ "package.json": readFileSync(join(ROOT, "package.json")) });
const dist = join(copy, "dist");
cpSync(join(ROOT, "dist"), dist, { recursive: true });

function version() {
  const url = pathToFileURL(join(dist, "store/compiler-version.js"));
  const script = `import("${url}").then(({ compilerVersion }) => console.log(compilerVersion()))`;
  return execFileSync(process.execPath, ["-e", script], { encoding: "utf8" });
}

function changesVersion(...files) {
  const before = version();
  for (const file of files) appendFileSync(join(dist, file), "\n");
  return version() !== before;
}

test("the version changes with the compiler, the cut into batches and the writing of records", () => {
  const files = ["support/elf.js", "amdgpu-backend/llvm/settings.js", "pipeline/workers/batches.js", "store/part.js"];
  for (const file of files) assert.ok(changesVersion(file), file);
});

test("the version does not change with job scheduling or output", () => {
  const scheduling = ["plan", "workers/pool", "workers/capacity", "workers/tuning", "workers/worker-process"];
  assert.not.ok(changesVersion("cli/output/summary.js", ...scheduling.map((name) => `pipeline/${name}.js`)));
});

test.run();
