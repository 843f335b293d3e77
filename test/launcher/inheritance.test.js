// The program inherits all that the launcher did, from the checkout's command and from the one that npm installs.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NATIVE } from "../shim/support.js";
import { ZLUDA } from "../support/commands.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { tool } from "../support/tools.js";
import { archiveOf, npm } from "./archive.js";
import { zluda } from "./support.js";

const PROGRAM = join(scratchTree(), "inheritance");
execFileSync(tool("cc"), ["-D_GNU_SOURCE", fileURLToPath(new URL("inheritance.c", import.meta.url)), "-o", PROGRAM]);

function install(archive, ...flags) {
  const prefix = scratchTree();
  npm(prefix, "install", "--global", "--prefix", prefix, ...flags, archive);
  return (name) => join(prefix, "bin", name);
}

const BUILT = archiveOf(["build/bin", "build/shim", "build/trace", "build/simulator"]);
const COMMANDS = {
  "in the checkout": ZLUDA,
  installed: install(BUILT)("zluda"),
  "installed with no scripts": install(BUILT, "--ignore-scripts")("zluda"),
};

const OURS = /^variable (?:ZLUDA_\w+|LD_AUDIT|LD_LIBRARY_PATH|GLIBC_TUNABLES|NUMBA_CACHE_DIR)=/;

function inherited(launcher, env = {}) {
  const options = { encoding: "latin1", env: { ...process.env, ZLUDA_NATIVE_DIR: "", ...env } };
  const lines = execFileSync(PROGRAM, ["arrange", ...launcher, PROGRAM, "report"], options).split("\n");
  return lines.filter((line) => !OURS.test(line));
}

const DIRECT = inherited([]);

test("the state that is compared is an unusual one", () => {
  const expected = [/^SigPnd:\t0+200$/, /^SigBlk:\t0+10200$/, /^SigIgn:\t\w+1003$/, /^Max open files +123 /];
  for (const line of [...expected, /^descriptor 100$/, /^argument caf\xe9$/, /^variable n\xe9=\xff\xfe$/])
    assert.ok(
      DIRECT.some((each) => line.test(each)),
      String(line),
    );
  assert.not.ok(DIRECT.includes("descriptor 0"));
});

for (const [where, command] of Object.entries(COMMANDS)) {
  test(`${where}: signals, descriptors, limits, arguments and variables are unchanged`, () => {
    const profile = join(scratchTree(), "profile");
    assert.equal(inherited([command, "--"]), DIRECT);
    assert.equal(inherited([command, "--simulate=gfx1100", "--zluda-trace", "--record", profile]), DIRECT);
  });

  test(`${where}: nohup, 3<file and ulimit reach the program`, () => {
    const inner = "kill -HUP $$; cat <&3; ulimit -Sn";
    const script = `ulimit -Sn 99; nohup "$0" -- sh -c '${inner}' 3<"$1"`;
    assert.is(execFileSync("sh", ["-c", script, command, scratchFile("read\n")], { encoding: "utf8" }), "read\n99\n");
  });

  test(`${where}: the program is the launcher's process, and its death by a signal shows`, async () => {
    const child = spawn(command, ["--", "sh", "-c", "echo $$; exec sleep 60"]);
    assert.is(Number(await once(child.stdout, "data")), child.pid);
    child.kill("SIGTERM");
    assert.equal(await once(child, "exit"), [null, "SIGTERM"]);
  });
}

test("the installed command finds its own package, and needs no Node", () => {
  const command = COMMANDS.installed;
  const env = { PATH: scratchTree(), ZLUDA_NATIVE_DIR: "", LD_LIBRARY_PATH: "", ZLUDA_NODE: "" };
  const lines = zluda([PROGRAM], { command, env }).stdout.split("\n");
  assert.ok(
    lines.includes(`variable LD_LIBRARY_PATH=${join(command, "../../lib/node_modules/zluda_precompile/build/shim")}`),
  );
});

test("with no build, or another machine's, the commands say what to run, unless ZLUDA_NATIVE_DIR has one", () => {
  const installed = install(archiveOf([], { "build/bin/zluda": "\x7fELF\0 for another machine" }));
  const own = join(installed("zluda"), "../../lib/node_modules/zluda_precompile/build");
  assert.ok(existsSync(own));
  for (const name of ["zluda", "cuda_check"]) {
    for (const ZLUDA_NATIVE_DIR of ["", own]) {
      const options = { encoding: "utf8", env: { ...process.env, ZLUDA_NATIVE_DIR }, timeout: 60_000 };
      const { status, stderr } = spawnSync(installed(name), [], options);
      assert.match(stderr, new RegExp(`^${name}: .* not built .*C compiler.*"npm run build".*\n$`));
      assert.is(status, 2);
    }
  }
  const { stdout } = zluda(["printenv", "LD_AUDIT"], {
    command: installed("zluda"),
    env: { ZLUDA_NATIVE_DIR: NATIVE },
  });
  assert.is(stdout, `${join(NATIVE, "shim/zluda_ld")}\n`);
});

test.run();
