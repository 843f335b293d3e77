// zluda runs a program as if it had been run directly, but for the driver that it finds.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NATIVE, ROOT } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { ZLUDA, zluda } from "./support.js";

test("passes on arguments, streams and the exit status", () => {
  const script = 'printf "[%s]" "$@"; cat; echo problem >&2; exit 42';
  const { stdout, stderr, status } = zluda(["--", "sh", "-c", script, "sh", "a b", "", "--help", "--", "é*"], {
    input: "in",
  });
  assert.equal([stdout, stderr, status], ["[a b][][--help][--][é*]in", "problem\n", 42]);
  assert.is(zluda(["echo", "--simulate", "x"]).stdout, "--simulate x\n");
});

test("passes on arguments that are not UTF-8", () => {
  const bytes = execFileSync("sh", ["-c", `"$0" "$1" -- printf %s "$(printf 'a\\351')"`, process.execPath, ZLUDA]);
  assert.equal([...bytes], [0x61, 0xe9]);
});

test("the program gets the launcher's signals, and its death by one shows", async () => {
  const script = 'trap "echo caught" USR1; echo $$; while :; do sleep 0.05; done';
  const child = spawn(process.execPath, [ZLUDA, "--", "sh", "-c", script]);
  const nextOutput = async () => String(await once(child.stdout, "data")).trim();
  assert.is(await nextOutput(), String(child.pid));
  child.kill("SIGUSR1");
  assert.is(await nextOutput(), "caught");
  child.kill("SIGTERM");
  assert.equal(await once(child, "exit"), [null, "SIGTERM"]);
});

test("leaves no signal ignored or blocked", () => {
  const masks = ["grep", "^Sig[IB]", "/proc/self/status"];
  assert.is(zluda(["--", ...masks]).stdout, execFileSync(masks[0], masks.slice(1), { encoding: "utf8" }));
});

test("adds to the loader's variables, names the precompiler, and changes nothing else", () => {
  const env = { LD_LIBRARY_PATH: "/mine", ZLUDA_LOG_DIR: "/logs" };
  const lines = zluda(["--", "env", "-0"], { env }).stdout.split("\0").filter(Boolean);
  const changed = lines.filter(
    (line) => line !== `${line.split("=")[0]}=${{ ...process.env, ...env }[line.split("=")[0]]}`,
  );
  assert.equal(changed.map((line) => line.split("=")[0]).sort(), [
    "GLIBC_TUNABLES",
    "LD_AUDIT",
    "LD_LIBRARY_PATH",
    "ZLUDA_LIBRARIES",
    "ZLUDA_NODE",
    "ZLUDA_PRECOMPILER",
  ]);
  assert.ok(changed.includes(`LD_LIBRARY_PATH=${join(NATIVE, "shim")}:/mine`));
});

test("a program that cannot be run gets a shell's status", () => {
  const missing = zluda(["--", "no-such-program"]);
  assert.equal(
    [missing.status, missing.stderr],
    [127, 'zluda: cannot run "no-such-program": no such file or directory\n'],
  );
  assert.is(zluda(["--", join(scratchTree({ plain: "" }), "plain")]).status, 126);
});

test("wrong usage and a missing build are explained", () => {
  for (const [args, env, pattern] of [
    [[], {}, /missing required argument/],
    [["--frobnicate", "--", "true"], {}, /unknown option/],
    [["--simulate", "gfx9999", "--", "true"], {}, /cannot simulate "gfx9999".*gfx1100/],
    [["--zluda-trace", "--nvidia-trace", "--", "true"], {}, /cannot be used with/],
    [["--", "true"], { ZLUDA_NATIVE_DIR: scratchTree() }, /shim is not built.*C compiler/],
  ]) {
    const { status, stderr } = zluda(args, { env });
    assert.is(status, 2);
    assert.match(stderr, pattern);
  }
});

const CUDA_CHECK = [process.execPath, join(ROOT, "dist/cli/cuda_check.js")];

test("cuda_check names HIP's library and runs a kernel, in the simulator despite HIP_PATH", () => {
  const env = { HIP_PATH: scratchTree({ "lib/libamdhip64.so.7": "another HIP" }), ZLUDA_JIT: "0" };
  const { stdout, stderr, status } = zluda(["--simulate", "gfx1100", "--", ...CUDA_CHECK, "--nvcuda"], { env });
  assert.equal([stdout, status], [`nvcuda    : OK (${join(NATIVE, "simulator/libamdhip64.so.6")})\n`, 0]);
  assert.match(stderr, /kernel ran on device 0 \(gfx1100\) and gave the right answer/);
});

test("cuda_check gives the cause and the remedy", () => {
  const env = { HIP_PATH: scratchTree({ "lib/libamdhip64.so.7": "not a library" }) };
  const { stdout, status } = zluda(["--", ...CUDA_CHECK, "--nvcuda"], { env });
  assert.is(status, 1);
  assert.match(stdout, /^nvcuda {4}: ERROR: cannot load AMD's HIP runtime \(.*libamdhip64\.so\.7.*\); install .*\n$/);
  assert.is(zluda(["--", ...CUDA_CHECK, "--nonsense"]).status, 2);
});

test.run();
