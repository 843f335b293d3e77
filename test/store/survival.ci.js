// Whatever happens to a run or to its store, nothing half written loads, and the next run ends as a clean one does.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, precompile } from "../../dist/cli/index.js";
import { Directory } from "../../dist/store/directory.js";
import { assertNothingHalfWritten, filesIn, makeStale, ptxFiles, run, snapshot } from "../support/precompiler.js";
import { isRunning, rejection, until, workersOf } from "../support/processes.js";
import { scratchTree } from "../support/scratch.js";

const targets = ["gfx1100"];
const app = scratchTree(ptxFiles(1));
const largerApp = scratchTree(ptxFiles(12));
const [reference, largerReference] = [scratchTree(), scratchTree()];
await Promise.all([
  precompile([app], { targets, out: reference }),
  precompile([largerApp], { targets, out: largerReference }),
]);

const withFault = (fault) => ({
  env: { FAULT: fault, NODE_OPTIONS: `--import=${new URL("fault.js", import.meta.url)}` },
});
const statusIn = async (out) => (await check([app], { targets, out })).kernels[0].status;

function copyOfReference() {
  const out = scratchTree();
  fs.cpSync(reference, out, { recursive: true });
  return out;
}

async function assertRecovers(out, [paths, clean] = [[app], reference]) {
  assertNothingHalfWritten(out, clean);
  assert.ok((await precompile(paths, { targets, out })).ok);
  assert.equal(snapshot(out), snapshot(clean));
}

test("SIGKILL at each step of replacing an older compiler's store", async () => {
  for (let step = 1; ; step++) {
    const out = copyOfReference();
    makeStale(out);
    const { signal } = await run([app, "--out", out], withFault(`kill:${step}`));
    // The old object goes only once the new one is there.
    assert.ok(filesIn(out, ".index").some((index) => fs.existsSync(index.replace(/index$/, "hsaco"))));
    await assertRecovers(out);
    if (!signal) return assert.is(step, 11);
  }
});

test("a full disk at each write", async () => {
  for (const step of [1, 2, 3, 4]) {
    const out = scratchTree();
    const { status, stderr } = await run([app, "--out", out], withFault(`full:${step}`));
    assert.is(status, 2);
    assert.match(stderr, `cannot write to the store ${out}: no space left on device. Free some space`);
    assert.not.ok(Object.keys(snapshot(out)).some((path) => path.includes(".tmp")));
    await assertRecovers(out);
  }
});

for (const [name, signal, group] of [
  ["Ctrl-C", "SIGINT", true],
  ["SIGKILL", "SIGKILL", false],
]) {
  test(`${name} while compiling leaves no worker and no false failure`, async () => {
    const out = scratchTree();
    const running = run([largerApp, "--out", out, "-j", "1"], { detached: true, env: { TMPDIR: scratchTree() } });
    await until(() => filesIn(out, ".index").length > 0);
    const [worker] = workersOf(running.child.pid);
    process.kill(group ? -running.child.pid : running.child.pid, signal);
    assert.is((await running).signal, signal);
    await until(() => !isRunning(worker), 5);
    assert.ok(worker && filesIn(out, ".index").length < 12);
    await assertRecovers(out, [[largerApp], largerReference]);
  });
}

test("several writers at once, with a reader watching", async () => {
  const out = scratchTree();
  let results;
  void Promise.all([1, 2, 3].map(() => run([largerApp, "--out", out, "-j", "1"]))).then((all) => (results = all));
  await until(() => (assertNothingHalfWritten(out, largerReference), results));
  for (const { status, stderr } of results) assert.is(status, 0, stderr);
  assert.equal(snapshot(out), snapshot(largerReference));
});

test("a truncated, altered or lost file is noticed by a check that writes nothing, and rebuilt", async () => {
  const truncate = (path) => fs.truncateSync(path, fs.statSync(path).size - 1);
  const alter = (path) =>
    fs.writeFileSync(
      path,
      fs.readFileSync(path).map((byte, at) => (at ? byte : byte ^ 1)),
    );
  assert.equal([await statusIn(reference), await statusIn(join(app, "absent"))], ["cached", "missing"]);
  for (const [suffix, damage] of [
    [".hsaco", truncate],
    [".hsaco", alter],
    [".hsaco", fs.rmSync],
    [".index", alter],
    ["manifest", truncate],
    [".data", alter],
  ]) {
    const out = copyOfReference();
    damage(filesIn(out, suffix)[0]);
    const damaged = snapshot(out);
    assert.is(await statusIn(out), "damaged");
    assert.equal(snapshot(out), damaged);
    await precompile([app], { targets, out });
    assert.equal(snapshot(out), snapshot(reference));
  }
  assert.equal(fs.readdirSync(app), ["0.ptx"]);
});

test("a stale store fails a check, and keeps its other targets when it is renewed", async () => {
  const out = copyOfReference();
  makeStale(out);
  const { status, stdout } = await run([app, "--out", out, "--check"]);
  assert.is(status, 1);
  assert.match(stdout, "Stale: 1 kernel");
  await precompile([app], { targets: ["gfx1201"], out });
  assert.equal([await statusIn(out), filesIn(out, ".hsaco").length], ["stale", 2]);
});

test("a link or a pipe planted anywhere in a store redirects nothing", async () => {
  const out = copyOfReference();
  const outside = scratchTree({ "directory/keep.index": "precious", file: "precious" });
  const before = snapshot(outside);
  const link = (target) => (path) => fs.symlinkSync(join(outside, target), path);
  const [module, target] = [dirname(filesIn(out, "manifest")[0]), dirname(filesIn(out, ".index")[0])];
  const files = ["manifest", ".data", ".index", ".hsaco"].map((suffix) => filesIn(out, suffix)[0]);
  for (const [paths, plant] of [
    [[module], link("directory")],
    [[target], link("directory")],
    [files, link("file")],
    [files, link("absent")],
    [files, (path) => execFileSync("mkfifo", [path])],
    [[join(target, "stray.index"), ...files], (path) => (fs.mkdirSync(path), link("directory")(join(path, "link")))],
  ]) {
    for (const path of paths) fs.rmSync(path, { recursive: true, force: true });
    paths.forEach((path) => plant(path));
    await precompile([app], { targets, out });
    assert.equal([snapshot(outside), snapshot(out)], [before, snapshot(reference)]);
  }

  const trap = scratchTree(ptxFiles(1));
  link("directory")(join(trap, ".zluda"));
  assert.match((await rejection(precompile([trap], { targets }))).message, "is a symbolic link");
  assert.equal(snapshot(outside), before);
  assert.ok((await precompile([trap], { targets, out: join(trap, ".zluda") })).ok);
});

test("a directory that is swapped for a link in mid-write redirects nothing", async () => {
  const [base, outside] = [scratchTree({ "store/file": "" }), scratchTree()];
  Directory.open(join(base, "store"), false, (directory) => {
    fs.renameSync(join(base, "store"), join(base, "moved"));
    fs.symlinkSync(outside, join(base, "store"));
    directory.write("file", Buffer.from("new"));
  });
  assert.equal([fs.readdirSync(outside), fs.readFileSync(join(base, "moved/file"), "utf8")], [[], "new"]);
});

test.run();
