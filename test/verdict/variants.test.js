// What ships without a compiler has every build that a launch may ask for, or is told what it lacks.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check } from "../../dist/cli/index.js";
import { build, output, programFile, recordedSections } from "../shim/support.js";
import { ptxModule, run } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { codesOf, compile, OPTIONS } from "./support.js";

const PROGRAM = build("much_shared.c");
const throughShared = (address) =>
  ptxModule(["k"]).replace(
    "  st.global",
    `st.volatile.shared.u32 [${address}], %r0; ld.volatile.shared.u32 %r0, [${address}]; $&`,
  );
const FILES = {
  "array.ptx": throughShared("s+70000").replace(".visible", ".extern .shared .align 4 .b8 s[];\n$&"),
  "bare.ptx": throughShared("70000"),
  "static.ptx": throughShared("s").replace(".visible", ".shared .align 4 .b8 s[4];\n$&"),
  "none.ptx": ptxModule(["k"]),
};
const namesOf = ({ kernels }) => kernels.map(({ name }) => name).sort();

test("only a kernel that can reach dynamic shared memory needs a build for more than the GPU has", async () => {
  const app = scratchTree(FILES);
  assert.match((await run([app])).stdout, /Left to run time: 2 variants.*--all-variants/);
  assert.match((await run([app, "--check", "--all-variants"])).stdout, "Missing: 2 kernels (k.spilled)");
  assert.is((await run([app, "--check"], { env: { ZLUDA_JIT: "0" } })).status, 1);
  assert.match((await run([app, "--copy-shim", "--without", "all"])).stderr, /lacks 2 variants.*--all-variants/);

  // The copy of the shim makes it the default, and has kernels of its own.
  assert.not.ok((await check([app], OPTIONS)).ok);
  const report = await compile(app);
  assert.equal(
    [report.ok, report.variantsLeft, namesOf(report)],
    [true, 0, ["k", "k", "k", "k", "k.spilled", "k.spilled", "zluda_wait_32", "zluda_wait_64"]],
  );
  for (const name of Object.keys(FILES)) assert.is(output([PROGRAM, join(app, name)]), "7\n");
});

test("an application is not ready while its copy of the shim reads only an older format", async () => {
  const app = scratchTree();
  await run([app, "--copy-shim", "--without", "all"]);
  const shim = join(app, "libcuda.so.1");
  const current = readFileSync(shim, "latin1");
  for (const [words, codes] of [
    ["store formats 1 to 1", ["old-shim"]],
    ["nothing of a format!", ["old-shim"]],
    ["store formats 1 to 9", []],
  ]) {
    writeFileSync(shim, current.replace(/store formats 1 to \d/, words), "latin1");
    assert.equal(codesOf(await check([app], OPTIONS)), codes, words);
  }
});

test("a kernel that assumes one row gets its general build", async () => {
  const padding = "xor.b32 given, given, 0;".repeat(300);
  const app = scratchTree({
    "m.ptx": readFileSync(programFile("aligned.ptx"), "utf8").replace("// Padding.", padding),
  });
  assert.ok(namesOf(await compile(app, { allVariants: true })).includes("swap_columns.general"));
  assert.fixture(
    output([build("aligned.c"), "columns", join(app, "m.ptx")]),
    recordedSections("aligned").get("columns"),
  );
});

test.run();
