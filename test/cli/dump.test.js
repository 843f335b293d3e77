import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fatbin } from "../support/fatbins.js";
import { elf } from "../support/host-files.js";
import { ptxModule, run, runJson, sha256 } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";

const application = (...module) =>
  scratchTree({ app: elf({ sections: [[".nv_fatbin", fatbin(ptxModule(...module))]] }) });
const headings = (text) => text.match(/(?<=^\/\/ .*, for )\w+$|(?<=^kernel )\w+/gm);

test("--dump-after prints each kernel for each target, needs no LLVM, and writes nothing", async () => {
  const folder = application(["one", "two"]);
  const args = [folder, "--dump-after", "thread-scheduling", "--target", "gfx1100,gfx942"];
  const { status, stdout } = await run(args, { env: { ZLUDA_LLVM: "/absent" } });
  assert.is(status, 0);
  assert.equal(headings(stdout), ["gfx1100", "one", "gfx942", "one", "gfx1100", "two", "gfx942", "two"]);
  assert.equal(readdirSync(folder), ["app"]);
});

test("a kernel that does not parse is reported, and the others are dumped", async () => {
  const { status, report, stderr } = await runJson([
    application(["odd", "fine"], { bad: ["odd"] }),
    "--dump-after",
    "parse",
  ]);
  assert.is(status, 1);
  assert.equal(
    report.dumps.map(({ kernel, text }) => [kernel, headings(text)]),
    [["fine", ["fine"]]],
  );
  assert.match(stderr, /app\[fatbin 1\]:\d+:\d+: error\[unknown-instruction\]/);
});

test("a profile picks the builds that a run would compile", async () => {
  const text = ptxModule(["one", "two", "three"]);
  const lines = ["two", "three.spilled"].map((name) => `kernel module=${sha256(text)} name=${name}\n`);
  const profile = scratchFile(`profile version=1\n${lines.join("")}`);
  const { report } = await runJson([scratchTree({ "m.ptx": text }), "--dump-after", "parse", "--profile", profile]);
  assert.equal(
    report.dumps.map(({ kernel }) => kernel),
    ["two", "three.spilled"],
  );
});

test("a module that the profile cannot name is not read", async () => {
  const text = ptxModule(["one"]);
  const profile = scratchFile(`profile version=1\nkernel module=${sha256(text)} name=one\n`);
  const tree = scratchTree({ "m.ptx": text, "other.ptx": `${ptxModule(["two"])}\n.nonsense` });
  assert.is((await run([tree, "--dump-after", "parse"])).status, 1);
  assert.is((await run([tree, "--dump-after", "parse", "--profile", profile])).status, 0);
});

test("an unknown pass is refused, with the names of the known ones", async () => {
  const { status, stderr } = await run([application(["one"]), "--dump-after", "vectorise"]);
  assert.is(status, 2);
  assert.match(stderr, /no pass "vectorise"\. The passes are parse, module-state, /);
});

test.run();
