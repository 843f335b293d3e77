// The build of the C, on a copy of the checkout whose path would trouble a shell or a glob. It compiles the shim
// afresh, so .ci/run runs it and `npm test` does not.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import glob from "fast-glob";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { scratchTree } from "../support/scratch.js";

const checkout = join(scratchTree(), "my [own] chéckout");
for (const name of [
  "CMakeLists.txt",
  "package.json",
  "dist",
  "examples",
  "scripts",
  "runtime-shim",
  "simulator",
  "self-test",
  "test",
]) {
  cpSync(join(ROOT, name), join(checkout, name), { recursive: true });
}
symlinkSync(join(ROOT, "node_modules"), join(checkout, "node_modules"));

const BUILD = join(checkout, "dist/scripts/build-native.js");
const SHIM = join(checkout, "build/shim/libcuda.so.1");
const environment = (more) => ({ ...process.env, ZLUDA_NATIVE_DIR: "", CFLAGS: "-O0 -g0", ...more });
const run = (args, env) => spawnSync(process.execPath, args, { env: environment(env), encoding: "utf8" });

/** The sources that building the shim compiles. */
function recompiled() {
  const objects = () =>
    glob.sync("build/**/*.o", { cwd: checkout, stats: true }).map(({ name, stats }) => `${name} ${stats.mtimeMs}`);
  const before = objects();
  const { status, stdout, stderr } = run([BUILD, "shim"]);
  assert.equal([status, stdout], [0, ""], stderr);
  return objects()
    .filter((object) => !before.includes(object))
    .map((object) => object.split(".o ")[0]);
}

test("two builds at once give one shim, and a third does nothing", async () => {
  const start = () => promisify(execFile)(process.execPath, [BUILD, "shim"], { env: environment() });
  const said = (await Promise.all([start(), start()])).map(({ stderr }) => stderr);
  assert.equal(said.sort(), ["", "setup: compiling C\n"]);
  assert.is(statSync(join(checkout, "build/shim/libcuda.so")).ino, statSync(SHIM).ino);
  assert.equal(recompiled(), []);
});

test("a change to the compiler gives the shim its new version, and compiles one file", () => {
  appendFileSync(join(checkout, "dist/amdgpu-backend/targets.js"), "// changed\n");
  assert.equal(recompiled(), ["compiler.c"]);
  const script = 'import("./dist/store/compiler-version.js").then((module) => console.log(module.compilerVersion()))';
  const version = execFileSync(process.execPath, ["-e", script], { cwd: checkout, encoding: "utf8" }).trim();
  assert.ok(readFileSync(SHIM).includes(`${version}\0`));
});

test("a new source is found, its error is shown, and the other system's sources are left out", () => {
  const source = join(checkout, "runtime-shim/driver/new.c");
  writeFileSync(source, "#error the cause\n");
  const { status, stderr } = run([BUILD, "shim"]);
  assert.is(status, 2);
  assert.match(stderr, /new\.c.*the cause/);

  writeFileSync(source, "int added;\n");
  writeFileSync(join(checkout, "runtime-shim/driver/new_windows.c"), "#error not for Linux\n");
  assert.equal(recompiled(), ["new.c"]);
});

test("CC may have arguments, and CFLAGS has the last word", () => {
  const out = scratchTree();
  const source = join(checkout, "runtime-shim/audit/probe.c");
  writeFileSync(source, "#if !FROM_CC || defined __OPTIMIZE__\n#error wrong flags\n#endif\nint probe;\n");
  const audit = (env) => run([BUILD, "audit", "--out", out], env).status;
  const CC = `${process.env.CC || "cc"} -DFROM_CC`;
  assert.equal([audit({}), audit({ CC, CFLAGS: "" }), audit({ CC })], [2, 2, 0]);
  assert.ok(existsSync(join(out, "trace/zluda_ld")));
  rmSync(source);
});

/** `npm run build` where the PATH holds only these stand-ins. */
function buildWith(programs) {
  const home = scratchTree(
    Object.fromEntries(Object.entries(programs).map(([name, text]) => [name, `#!/bin/sh\n${text}`])),
  );
  for (const name of Object.keys(programs)) chmodSync(join(home, name), 0o755);
  const options = { env: { HOME: home, PATH: home }, encoding: "utf8" };
  return spawnSync(process.execPath, [join(checkout, "dist/scripts/build.js")], options);
}

test("with no C compiler, the build succeeds and says what is missing", () => {
  const { status, stderr } = buildWith({});
  assert.is(status, 0);
  assert.match(stderr, "running programs needs the shim, and there is no C compiler");
});

test("with a C compiler, a CMake that is too old and cannot be replaced fails the build", () => {
  const { status, stderr } = buildWith({ cc: "", ninja: "", cmake: "echo cmake version 3.16.3" });
  assert.is(status, 2);
  assert.match(stderr, /cannot install CMake 3\.20 or later[^]*conda-forge cmake\n/);
});

test.run();
