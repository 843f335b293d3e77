// How the DLL finds and trusts a store on Windows.
import { chmodSync, cpSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { filesIn } from "../support/precompiler.js";
import { ANSWERS, application } from "./application.js";
import { crossBuild, DRIVER, embedded, precompileOnLinux, SIMULATED, TOOL, ZLUDA } from "./programs.js";
import { folder, windowsPath, wine } from "./wine.js";

const run = (cwd, env = {}) => wine([...SIMULATED, "imports.exe"], { ZLUDA_JIT: "0", ...env }, { cwd });

test("a store is found above the program, and in a list of paths with drive letters beyond 260 characters", () => {
  const top = application();
  mkdirSync(join(top, "a/b"), { recursive: true });
  cpSync(join(top, "imports.exe"), join(top, "a/b/imports.exe"));
  assert.is(run(join(top, "a/b")).stdout, ANSWERS.imports);

  const far = join(folder(`${"long é ".repeat(20)}x/`.repeat(3)), "store");
  renameSync(join(top, ".zluda"), far);
  assert.is(run(top, { ZLUDA_STORE: `Q:\\absent;;${windowsPath(far).toUpperCase()}\\` }).stdout, ANSWERS.imports);
});

test("an image that a DLL copies is found in the store beside that DLL", async () => {
  const plugin = crossBuild(
    "programs/imports.c",
    join(folder(), "copies.dll"),
    embedded(5),
    DRIVER,
    "-DPLUGIN",
    "-DCOPIES",
  );
  await precompileOnLinux(plugin);
  const command = [...SIMULATED, "loads.exe", "W", windowsPath(plugin)];
  assert.is(wine(command, { ZLUDA_JIT: "0" }, { cwd: application() }).stdout, "35\n");
});

test("a miss gives a command for Windows", () => {
  const cwd = application("My App");
  const { stdout, stderr } = wine([ZLUDA, "--simulate", "gfx1201", "imports.exe"], { ZLUDA_JIT: "0" }, { cwd });
  assert.is(stdout, "cuModuleLoadData gives 209\n");
  assert.match(stderr, `run: zluda_precompile "${windowsPath(join(cwd, "imports.exe"))}" --target gfx1201\n`);
});

test("a store that everyone may write is ignored, unless they may write the program too", () => {
  const cwd = application();
  for (const spoiled of [[join(cwd, ".zluda")], filesIn(cwd, ".hsaco")]) {
    for (const path of spoiled) chmodSync(path, 0o777);
    assert.match(run(cwd).stderr, /ignoring C:.*, which another user could have written; if you trust it, run: icacls/);
    chmodSync(join(cwd, "imports.exe"), 0o777);
    assert.is(run(cwd).stdout, ANSWERS.imports);
    for (const path of [...spoiled, join(cwd, "imports.exe")]) chmodSync(path, 0o755);
  }
});

test("a file of the store that is locked for a moment is waited for", () => {
  const cwd = application();
  const locks = filesIn(cwd, "manifest").map(windowsPath);
  const line = `${windowsPath(ZLUDA)} --simulate gfx1100 imports.exe`;
  const results = (milliseconds) =>
    locks.map((path) => wine([TOOL, "lock", path, milliseconds, line], { ZLUDA_JIT: "0" }, { cwd }));
  assert.equal(new Set(results("700").map(({ stdout }) => stdout)), new Set([ANSWERS.imports]));
  assert.is(results("60000").filter(({ stderr }) => stderr.includes("cannot read")).length, 1);
});
