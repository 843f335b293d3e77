// The rules of .dependency-cruiser.js, tried on small trees.
import { spawnSync } from "node:child_process";
import { dirname, join, relative } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { scratchTree } from "../support/scratch.js";

const COMMAND = [join(ROOT, "node_modules/.bin/depcruise"), "--config", join(ROOT, ".dependency-cruiser.js"), "."];

/** Lints a tree with these imports, each `[from, to]` or `[from, to, "type"]`. */
function lint(imports) {
  const files = Object.fromEntries(imports.flatMap((pair) => pair.slice(0, 2)).map((file) => [`${file}.ts`, ""]));
  for (const [from, to, modifier = ""] of imports) {
    files[`${from}.ts`] += `import ${modifier} { X } from "./${relative(dirname(from), to)}.js";\n`;
  }
  const { status, stdout } = spawnSync(process.execPath, COMMAND, { cwd: scratchTree(files), encoding: "utf8" });
  return { status, stdout, errors: stdout.match(/(?<=error )\S+: \S+(?=\.ts)/g)?.sort() ?? [] };
}

test("imports that go the right way pass", () => {
  const { status, stdout } = lint([
    ["cli/a", "pipeline/a"],
    ["pipeline/a", "fatbin/a"],
    ["store/a", "amdgpu-backend/interface", "type"],
    ["amdgpu-backend/describe", "amdgpu-backend/lowering/a"],
    ["amdgpu-backend/lowering/a", "amdgpu-backend/passes/a"],
    ["amdgpu-backend/lowering/a", "amdgpu-backend/llvm/ir/a"],
    ["amdgpu-backend/llvm/ir/a", "amdgpu-backend/targets"],
    ["amdgpu-backend/mir/a", "ptx-frontend/a"],
  ]);
  assert.is(status, 0, stdout);
  assert.match(stdout, "8 dependencies cruised");
});

test("each import that goes the wrong way fails, even of a type", () => {
  const cases = [
    ["one-way-between-folders", "support/a", "cli/x"],
    ["one-way-between-folders", "store/a", "pipeline/x", "type"],
    ["one-way-between-folders", "bench/a", "test/x"],
    ["one-way-within-the-backend", "amdgpu-backend/analysis/a", "amdgpu-backend/lowering/x", "type"],
    ["one-way-within-the-backend", "amdgpu-backend/llvm/a", "amdgpu-backend/mir/x"],
    ["one-way-within-the-backend", "amdgpu-backend/lowering/a", "amdgpu-backend/describe"],
    ["one-way-within-the-backend", "amdgpu-backend/targets", "amdgpu-backend/passes/x"],
    ["the-compiler-reads-no-files", "ptx-frontend/a", "fatbin/x"],
    ["the-store-takes-only-record-types", "store/b", "amdgpu-backend/interface"],
    ["the-store-takes-only-record-types", "store/c", "ptx-frontend/x", "type"],
  ];
  const { status, errors } = lint(cases.map(([, ...pair]) => pair));
  assert.is.not(status, 0);
  assert.equal(errors, cases.map(([rule, from]) => `${rule}: ${from}`).sort());
});

test("a circle fails, even if only a type closes it", () => {
  const { status, errors } = lint([
    ["pipeline/a", "pipeline/b"],
    ["pipeline/b", "pipeline/c"],
    ["pipeline/c", "pipeline/a", "type"],
  ]);
  assert.is.not(status, 0);
  assert.equal(errors, ["no-circles: pipeline/a"]);
});

test.run();
