// zluda_precompile in Node for Windows, and the DLL's use of it. LLVM is Linux's, behind a stand-in.
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { fatbin } from "../support/fatbins.js";
import { pe } from "../support/host-files.js";
import { filesIn, ptxModule, runJson, snapshot } from "../support/precompiler.js";
import { ANSWERS, application } from "./application.js";
import { assertSameInventory } from "./inventory.js";
import { installed, NODE, NPM_PREFIX, PACKAGE, PRECOMPILER } from "./node.js";
import { CACHE, LLVM, SIMULATOR, TOOL } from "./programs.js";
import { DRIVE_C, folder, output, windowsPath, wine } from "./wine.js";

const dll = (compression, ...module) =>
  pe({ sections: [[".nv_fatb", fatbin({ content: ptxModule(...module), compression })]] });
const FILES = {
  "Kernels é.DLL": dll("lz4", ["first", "second"]),
  [`${"deep folder/".repeat(24)}far.dll`]: dll("zstd", ["third", "broken"], { bad: ["broken"] }),
};

function tree(files = FILES) {
  const directory = folder("My Game [x64]");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

const report = (args, ...rest) => JSON.parse(wine([PRECOMPILER, ...args, "--json"], ...rest).stdout);

test("--list and --extract give what they give on Linux", () => assertSameInventory(tree()));

test("the store is the one that Linux writes, and each finds the other's up to date", async () => {
  const [here, there] = [tree(), tree()];
  const { report: linux } = await runJson([there, "--target", "gfx1030,gfx1201"]);
  // As it arrives from a quoted path that ends in a backslash.
  const { totals } = report([`${windowsPath(here)}"`, "--target", "gfx1030,gfx1201"]);
  assert.equal([totals.compiled, totals.failed], [6, 2]);
  assert.equal(totals, linux.totals);
  assert.equal(snapshot(join(here, ".zluda")), snapshot(join(there, ".zluda")));
  const again = report([windowsPath(there), windowsPath(there).toUpperCase(), "--target", "gfx1030"]).totals;
  assert.equal([again.files, again.compiled, again.cached], [2, 0, 3]);
});

test("patterns match in any case, and a locked file or a missing drive is named", () => {
  const cwd = tree({ ...FILES, "busy.dll": FILES["Kernels é.DLL"] });
  const line = `"${windowsPath(PRECOMPILER)}" "${windowsPath(cwd)}\\*.dll" Q:\\no\\such --list --json`;
  const { totals, problems } = JSON.parse(wine([TOOL, "lock", "busy.dll", "60000", line], {}, { cwd }).stdout);
  assert.is(totals.kernels, 2);
  const said = problems.map(({ file, message, remedy }) => `${file}: ${message}; ${remedy}`).join("\n");
  assert.match(said, /busy.dll: cannot be read: resource busy or locked; close the program/);
  assert.match(said, "Q:\\no\\such: no such file or directory");

  const { status, stderr } = wine([PRECOMPILER, "busy.dll", "-t", "gfx1100", "--out", "Q:\\store"], {}, { cwd });
  assert.match(stderr, "cannot write to the store Q:\\store");
  assert.is(status, 2);
});

test("a damaged file of the store is replaced though a reader holds it for a while", async () => {
  const cwd = tree({ "only.dll": FILES["Kernels é.DLL"] });
  await runJson([cwd, "--target", "gfx1100"]);
  const whole = snapshot(cwd);
  const [manifest] = filesIn(cwd, "manifest");
  writeFileSync(manifest, "damaged");
  const line = `"${windowsPath(PRECOMPILER)}" . --target gfx1100`;
  output([TOOL, "lock", windowsPath(manifest), "3000", line], {}, { cwd });
  assert.equal(snapshot(cwd), whole);
});

test("the GPUs are those that HIP finds", () => {
  const cwd = tree({ "empty.ptx": ptxModule([]) });
  const env = { ZLUDA_HIP_LIB: windowsPath(SIMULATOR), ZLUDA_SIMULATE: "gfx1201,gfx1030" };
  assert.equal(report(["."], env, { cwd }).targets, ["gfx1201", "gfx1030"]);
  assert.match(wine([PRECOMPILER, "."], {}, { cwd }).stderr, "no AMD GPU found, so the target is gfx1100");
});

test("without LLVM or Node it says what to install, and a hook still succeeds", () => {
  const cwd = tree();
  const noLlvm = wine([PRECOMPILER, ".", "-t", "gfx1100"], { XDG_CACHE_HOME: "" }, { cwd });
  assert.match(
    noLlvm.stderr,
    /micromamba create -y -p C:\\users\\.*\\AppData\\Local\\zluda_precompile\\llvm-22 .* libllvm-c22\r?\n/,
  );
  const noNode = (...args) => wine([PRECOMPILER, ".", ...args], { WINEPATH: "" }, { cwd });
  assert.match(noNode().stderr, /^zluda_precompile: cannot find Node: /);
  assert.equal([noLlvm.status, noNode().status, noNode("--hook").status], [2, 2, 0]);
});

function unprecompiled() {
  const directory = application();
  for (const store of [join(directory, ".zluda"), join(CACHE, "store")])
    rmSync(store, { recursive: true, force: true });
  return directory;
}

test("npm's zluda command launches, a miss is compiled and cached, and nothing is left behind", () => {
  const cwd = unprecompiled();
  const temporary = join(
    DRIVE_C,
    output(["cmd", "/c", "echo", "%TMP%"]).trim().slice("C:".length).replaceAll("\\", "/"),
  );
  const command = [NODE, windowsPath(join(PACKAGE, "build/bin/zluda")), "--simulate", "gfx1100", "--", "imports.exe"];
  const first = wine(command, {}, { cwd });
  assert.is(first.stdout, ANSWERS.imports, first.stderr);
  assert.match(first.stderr, /^zluda: compiling kernels as they are first used.*\n$/);
  assert.equal([filesIn(CACHE, ".hsaco").length, readdirSync(temporary)], [1, []]);
  assert.equal(wine(command, { ZLUDA_JIT: "0" }, { cwd }), { status: 0, stdout: ANSWERS.imports, stderr: "" });
});

test("--copy-shim puts the DLL beside a program, from where it finds the precompiler that npm installed", () => {
  const cwd = unprecompiled();
  output([PRECOMPILER, "--copy-shim", "."], {}, { cwd });
  assert.ok(readFileSync(join(cwd, "nvcuda.dll")).equals(readFileSync(installed("nvcuda.dll"))));
  const WINEPATH = [NPM_PREFIX, dirname(NODE)].map(windowsPath).join(";");
  const env = { ZLUDA_HIP_LIB: windowsPath(SIMULATOR), ZLUDA_LLVM: LLVM, WINEPATH };
  assert.is(output(["delays.exe"], env, { cwd }), ANSWERS.delays);
});

test("the compiler of a miss gets no console window, and its failure is told", () => {
  const cwd = unprecompiled();
  const ZLUDA_PRECOMPILER = windowsPath(join(DRIVE_C, "compiler.exe"));
  cpSync(join(DRIVE_C, TOOL.slice(2).replaceAll("\\", "/")), join(DRIVE_C, "compiler.exe"));
  const { stderr } = wine(
    [installed("zluda.exe"), "--simulate", "gfx1100", "imports.exe"],
    { ZLUDA_PRECOMPILER },
    { cwd },
  );
  assert.match(stderr, /zluda_precompile ended: a console with no window\)/);
  assert.not.ok(existsSync(join(CACHE, "store")));
});
