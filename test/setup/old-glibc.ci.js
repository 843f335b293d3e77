// The Linux binaries on the oldest glibc that we support: by their symbol versions, and under its own loader.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { linuxBinaries, unportableNeeds } from "../../dist/scripts/native/portability.js";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { SYSROOT } from "../../dist/scripts/setup/sysroot.js";
import { cCompiler } from "../../dist/scripts/setup/tools.js";
import { run } from "../support/precompiler.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";

const BUILD = join(ROOT, "build");
const LOADER = join(SYSROOT, "lib64/ld-linux-x86-64.so.2");
const ANSWER = "counts 9592 primes below 100000";

/** A command for the old loader, which looks in `folders` and the sysroot, and not in this machine's cache. */
const onOld = (command, ...folders) => [
  ...[LOADER, "--inhibit-cache", "--library-path", [...folders, join(SYSROOT, "lib64")].join(":")],
  ...command,
];

function succeed([program, ...args], more = {}) {
  const env = { HOME: scratchTree(), ZLUDA_LLVM: findLibLlvm(), ZLUDA_JIT: "0", LD_BIND_NOW: "1", ...more };
  const { status, stdout, stderr } = spawnSync(program, args, { env, encoding: "utf8" });
  assert.is(status, 0, `${args.join(" ")}: ${stdout}${stderr}`);
  return stdout;
}

async function precompiledExample() {
  const app = scratchTree();
  for (const name of ["primes", "primes.ptx"]) cpSync(join(BUILD, "example", name), join(app, name));
  assert.is((await run([app, "--target", "gfx1100"])).status, 0);
  return { app, command: [join(app, "primes"), join(app, "primes.ptx")] };
}

test("no binary needs more than glibc 2.28", () => {
  const folders = new Set(linuxBinaries(BUILD).map((file) => file.split("/")[0]));
  assert.equal([...folders].sort(), ["bin", "example", "self-test", "shim", "simulator", "trace"]);
  assert.equal(unportableNeeds(BUILD), []);
});

test("the check names a newer version, a foreign library and a search path", () => {
  const build = scratchTree({
    "newer.map": "GLIBC_2.3 { global: old; }; GLIBC_2.29 { global: new; };",
    "newer.c": "void old(void) {} void new(void) {}",
    "user.c": "void old(void), new(void); void use(void) { old(), new(); }",
  });
  mkdirSync(join(build, "shim"));
  const [cc, ...flags] = [...cCompiler(), "-shared", "-fPIC", "-nostdlib"];
  execFileSync(cc, [...flags, "newer.c", "-Wl,--version-script=newer.map", "-o", "libnewer.so"], { cwd: build });
  execFileSync(cc, [...flags, "user.c", "-L.", "-lnewer", "-Wl,-rpath,/mine", "-o", "shim/user"], { cwd: build });
  const needs = unportableNeeds(build).join("\n");
  assert.match(needs, /^shim\/user needs libnewer\.so\nshim\/user needs GLIBC_2\.29\nshim\/user needs \S*\/mine\S*$/);
});

test("the old loader finds every symbol of every binary", () => {
  for (const file of linuxBinaries(BUILD)) {
    const [program, ...args] = onOld([join(BUILD, file)], join(BUILD, "shim"));
    const env = { LD_TRACE_LOADED_OBJECTS: "1", LD_WARN: "1", LD_BIND_NOW: "1" };
    const { stdout, stderr } = spawnSync(program, args, { env, encoding: "utf8" });
    assert.match(stdout, `libc.so.6 => ${SYSROOT}/`, file);
    assert.not.match(stdout + stderr, /not found|undefined symbol/, `${file}: ${stdout}${stderr}`);
  }
});

test("a shim that was copied beside an application runs it", async () => {
  const { app, command } = await precompiledExample();
  assert.is((await run([app, "--copy-shim"])).status, 0);
  const simulated = { ZLUDA_HIP_LIB: join(BUILD, "simulator/libamdhip64.so.6"), ZLUDA_SIMULATE: "gfx1100" };
  assert.match(succeed(onOld(command, app), simulated), ANSWER);
});

test("the launcher, its audit hook and the tracer run it", async () => {
  const { command } = await precompiledExample();
  const traces = scratchTree();
  // Under an explicit loader, a program cannot tell where it lies.
  const env = { ZLUDA_NATIVE_DIR: BUILD, ZLUDA_LOG_DIR: traces };
  const launch = (...flags) =>
    onOld([join(BUILD, "bin/zluda"), "--simulate", "gfx1100", ...flags, "--", ...onOld(command)]);
  assert.match(succeed(launch(), env), ANSWER);
  assert.match(succeed(launch("--zluda-trace"), env), ANSWER);
  assert.is(readdirSync(traces).length, 1);
});

test.run();
