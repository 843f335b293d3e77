// The main job, through the library.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, linkSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { check, precompile, scan } from "../../dist/cli/index.js";
import { fatbin } from "../support/fatbins.js";
import { cubin, elf } from "../support/host-files.js";
import { editRecords, filesIn, ptxFiles, ptxModule, sha256, snapshot } from "../support/precompiler.js";
import { rejection } from "../support/processes.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { llvmTool } from "../support/tools.js";

const targets = ["gfx1100"];
const counts = ({ totals }) => [totals.compiled, totals.cached, totals.failed];

test("copies count twice and compile once; a second run compiles nothing and changes nothing", async () => {
  const library = elf({
    sections: [
      [
        ".nv_fatbin",
        Buffer.concat([
          fatbin({ content: ptxModule(["a", "b"]), compression: "zstd" }),
          fatbin({ content: cubin(["machine_code_only"]), kind: "cubin", target: "sm_86" }),
        ]),
      ],
    ],
  });
  const app = scratchTree({ "lib [x]/one.so": library, "copy.so": library, "notes.txt": "text" });
  linkSync(join(app, "copy.so"), join(app, "link.so"));
  const before = snapshot(app);
  const events = [];
  const options = { targets: ["gfx1030", "gfx1201"], onProgress: (event) => events.push(event) };

  const first = await precompile([app], options);
  const found = { files: 3, fatbins: 6, fatbinsWithoutPtx: 3, modules: 3, kernels: 6 };
  assert.equal(first.totals, { ...found, compiled: 12, cached: 0, failed: 0 });
  assert.equal(events.at(-1), { type: "compile", done: 4, total: 4, fraction: 1 });
  assert.equal(first.files[0].images[1].unavailableKernels, ["machine_code_only"]);
  assert.equal((await scan([app])).totals, found);

  const objects = filesIn(app, ".hsaco");
  assert.is(objects.length, 2);
  assert.match(execFileSync(llvmTool("llvm-objdump"), ["-d", objects[0]], { encoding: "utf8" }), /<a>:[^]*<b>:/);
  const after = snapshot(app);
  for (const [path, hash] of Object.entries(before)) assert.is(after[path], hash);

  events.length = 0;
  assert.equal(counts(await precompile([app], options)), [0, 12, 0]);
  assert.not.ok(events.some(({ type }) => type === "compile"));
  assert.equal(snapshot(app), after);
});

test("the store depends on neither the path, the number of workers, nor how the PTX was saved", async () => {
  const text = ptxModule(["a", "b", "c"], { length: 3000 });
  const clean = scratchTree({ "a.ptx": text, ...ptxFiles(2) });
  const saved = scratchTree({ "z/é *.txt": `\ufeff${text.replaceAll("\n", "\r\n")}\0\0`, ...ptxFiles(2) });
  await Promise.all([precompile([clean], { targets, jobs: 1 }), precompile([saved], { targets, jobs: 2 })]);
  assert.is(filesIn(join(clean, ".zluda", sha256(text)), ".hsaco").length, 2);
  assert.equal(snapshot(join(saved, ".zluda")), snapshot(join(clean, ".zluda")));
});

test("each scanned directory gets a whole store of its own", async () => {
  const [one, two] = [scratchTree(ptxFiles(1)), scratchTree(ptxFiles(1))];
  const report = await precompile([one, join(two, "0.ptx")], { targets });
  assert.equal([counts(report), report.stores.length], [[2, 0, 0], 2]);
  assert.equal(snapshot(two), snapshot(one));
});

test("bad input costs only itself, and a failure is answered from the store next time", async () => {
  const good = fatbin({ content: ptxModule(["unseen"]), compression: "lz4" });
  const app = scratchTree({
    "broken.ptx": `${ptxModule(["lost"])}\n.global .u32 = ;`,
    "mixed.ptx": ptxModule(["fine", "odd"], { bad: ["odd"] }),
    "short.fatbin": good.subarray(0, good.length - 16),
  });
  const first = await precompile([app], { targets });
  assert.equal([first.ok, counts(first)], [false, [1, 0, 2]]);
  assert.equal(
    first.problems.map(({ code, file }) => [code, file]),
    [["damaged-fatbin", join(app, "short.fatbin")]],
  );
  assert.equal(first.failures.map(({ kernel }) => kernel).sort(), ["lost", "odd"]);
  const { file, line, message } = first.failures.find(({ kernel }) => kernel === "odd");
  assert.match(readFileSync(file, "utf8").split("\n")[line - 1], "frobnicate");
  assert.match(message, "frobnicate");

  const phases = new Set();
  const second = await precompile([app], { targets, onProgress: ({ type }) => phases.add(type) });
  assert.equal(
    [counts(second), [...phases]],
    [
      [0, 1, 2],
      ["scan", "read"],
    ],
  );
  assert.is(JSON.stringify(second.failures), JSON.stringify(first.failures));
});

test("a time-out is stored, tried again, and then leaves no trace", async () => {
  const files = { "a.ptx": ptxModule(["a"]) };
  const [app, clean] = [scratchTree(files), scratchTree(files)];
  const hurried = await precompile([app], { targets, timeout: 0.001 });
  assert.is(hurried.failures[0].code, "compiler-timeout");
  assert.equal(counts(await check([app], { targets })), [0, 0, 1]);
  const [again] = await Promise.all([precompile([app], { targets }), precompile([clean], { targets })]);
  assert.equal(counts(again), [1, 0, 0]);
  assert.equal(snapshot(app), snapshot(clean));
});

test("coverage is by kernel, whatever the parts are called and however they are cut", async () => {
  const app = scratchTree({ "a.ptx": ptxModule(["a", "b"]) });
  await precompile([app], { targets });
  const [index] = filesIn(app, ".index");
  const [object] = filesIn(app, ".hsaco");
  editRecords(index, (text) => text.replace(/kernel name=b .*\n/, ""));
  for (const path of [index, object]) {
    cpSync(path, path.replace(/\w+(\.\w+)$/, "only-a$1"));
    rmSync(path);
  }
  const { kernels } = await precompile([app], { targets });
  assert.equal(
    kernels.map(({ name, status }) => `${name} ${status}`),
    ["a cached", "b compiled"],
  );
  assert.is(filesIn(app, ".hsaco").length, 2);
});

test("a file that is rebuilt during the run is not stored under its old key", async () => {
  const app = scratchTree({ "a.ptx": ptxModule(["a"]) });
  const rebuild = ({ type }) => type === "scan" && writeFileSync(join(app, "a.ptx"), ptxModule(["b"]));
  const report = await precompile([app], { targets, onProgress: rebuild });
  assert.match(report.problems[0].message, "changed");
  assert.equal([report.ok, filesIn(app, ".index")], [false, []]);
});

test("an abort rejects with its reason and keeps what is done", async () => {
  const app = scratchTree(ptxFiles(4));
  const abort = new AbortController();
  const onProgress = ({ type, done }) => type === "compile" && done === 1 && abort.abort("enough");
  assert.is(await rejection(precompile([app], { targets, jobs: 1, signal: abort.signal, onProgress })), "enough");
  assert.equal(counts(await precompile([app], { targets })), [3, 1, 0]);

  const untouched = scratchTree(ptxFiles(1));
  assert.is(await rejection(precompile([untouched], { targets, signal: abort.signal })), "enough");
  assert.is(await rejection(scan([untouched], { signal: abort.signal })), "enough");
  assert.not.ok(existsSync(join(untouched, ".zluda")));
});

test("only failures that are not listed break a build", async () => {
  const app = scratchTree({ "a.ptx": ptxModule(["old_gemm_1", "fresh"], { bad: ["old_gemm_1", "fresh"] }) });
  const [{ code }] = (await precompile([app], { targets })).failures;
  const notes = [];
  const accepted = async (list) => {
    const onProgress = ({ message }) => message && notes.push(message);
    const { ok, failures } = await check([app], { targets, acceptFailures: scratchFile(list), onProgress });
    return [ok, ...failures.filter((failure) => failure.accepted).map(({ kernel }) => kernel)];
  };
  assert.equal(await accepted("\ufeff# known\r\nold_*_1  # why\r\n"), [false, "old_gemm_1"]);
  assert.equal(await accepted(Buffer.from(`\ufeff* ${code} gfx1100\r\n`, "utf16le")), [true, "old_gemm_1", "fresh"]);
  assert.equal(notes, []);
  assert.equal(await accepted("old\n* gfx1030\n* other-code\nfresh*h\n"), [false]);
  assert.match(notes[1], /:2 accepts a failure that did not occur/);
  assert.match((await rejection(accepted("ok\nvoid f(int)\n"))).message, /:2: expected a kernel's name/);
});

test("the IR that is asked for is a whole module, even of cached kernels", async () => {
  const [app, emitLlvm] = [scratchTree(ptxFiles(1)), join(scratchTree(), "ir")];
  await precompile([app], { targets });
  await precompile([app], { targets, emitLlvm });
  const [ir] = filesIn(emitLlvm, "-gfx1100.ll");
  assert.match(execFileSync(llvmTool("llc"), ["-mcpu=gfx1100", ir, "-o", "-"], { encoding: "utf8" }), "kernel0:");
});

test.run();
