// What the shim answers where NVIDIA's driver is no guide.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { sha256 } from "../support/precompiler.js";
import { llvmTool } from "../support/tools.js";
import { build, cc, KERNELS, output, precompiled, ROOT, run, SHIM } from "./support.js";

const directory = await precompiled({ "kernels.ptx": KERNELS }, { targets: ["gfx1100", "gfx1030"] });
const program = build("own.c");
const section = (name, env) => run([program, name, join(directory, "kernels.ptx")], env);

/** What follows the arrow or the equals sign on each line. */
function results(name, env) {
  const { stdout, stderr, status } = section(name, env);
  assert.is(status, 0, stdout + stderr);
  return stdout
    .trim()
    .split("\n")
    .map((line) => line.replace(/.* (->|=) (CUDA_(ERROR_)?)?/, ""));
}

test("exports every name in the table, and nothing of its own making but zluda_*", () => {
  const rows = ["-DFUNCTION(symbol,...)=symbol", "-DPER_THREAD(legacy,symbol,...)=symbol"];
  const names = cc("-E", "-P", ...rows, "-xc", join(ROOT, "runtime-shim/api/generated/functions.inc")).match(/\w+/g);
  const listing = execFileSync(llvmTool("llvm-nm"), ["-Dj", "--defined-only", SHIM], { encoding: "utf8" });
  const exported = listing.split("\n").filter((name) => /^(?!zluda_)[a-z]/.test(name));
  assert.equal(exported.sort(), names.sort());
  for (const name of ["cuMemAlloc", "cuCtxCreate_v4", "cuMemcpyHtoD_v2_ptds", "cuLaunchKernel_ptsz", "cuGLInit"]) {
    assert.ok(exported.includes(name), name);
  }
});

test("is a device of compute capability 8.6 with the GPU's true shared size", () => {
  for (const target of ["gfx1100", "gfx942"]) {
    const [name, ...rest] = results("describe_device", { ZLUDA_SIMULATE: target });
    assert.match(name, /^\S.* \[ZLUDA\]$/);
    assert.equal(rest, ["8.6", "65536 bytes shared", "32 lanes", "1"]);
  }
});

test("ZLUDA_OVERRIDE_COMPUTE_CAPABILITY changes that, if it is well formed", () => {
  assert.is(results("describe_device", { ZLUDA_OVERRIDE_COMPUTE_CAPABILITY: "12.0" })[1], "12.0");
  const { stdout, stderr } = section("describe_device", { ZLUDA_OVERRIDE_COMPUTE_CAPABILITY: "sm_90" });
  assert.match(stdout, "\n8.6\n");
  assert.match(stderr, "ignoring ZLUDA_OVERRIDE_COMPUTE_CAPABILITY=sm_90");
});

test("refuses handles that are stale, of another kind or made up", () => {
  assert.equal(results("bad_handles"), Array(7).fill("400 400 400 400 400 201"));
});

test("names what it does not support, once", () => {
  assert.equal(results("unsupported"), Array(6).fill("NOT_SUPPORTED"));
  assert.equal(
    section("unsupported").messages,
    ["cuGLInit", "cuGraphicsMapResources_ptsz", "CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION"].map(
      (name) => `zluda: ${name} is not supported`,
    ),
  );
});

test("explains a grid that is too wide for an AMD GPU", () => {
  const { stdout, stderr } = section("huge_grid");
  assert.match(stdout, "CUDA_ERROR_INVALID_VALUE");
  assert.match(stderr, /at_most_64 is launched with 67108864 blocks of 64 threads/);
});

test("a trap spoils only its own context, and only until a reset", () => {
  assert.equal(results("recovery_from_a_trap"), ["LAUNCH_FAILED", "SUCCESS", "SUCCESS"]);
});

test("runs one kernel on two different GPUs, which share memory", () => {
  const expected = ["2", "SUCCESS", "PEER_ACCESS_ALREADY_ENABLED", "111", "SUCCESS", "1"];
  assert.equal(results("two_devices", { ZLUDA_SIMULATE: "gfx1100,gfx1030" }), expected);
});

test("a forked child cannot use its parent's GPU", () => {
  assert.equal(results("forked_child"), ["NOT_INITIALIZED", "SUCCESS"]);
});

test("with no HIP, cuInit fails and says what to do", () => {
  for (const [library, advice] of [
    ["/no/such/libamdhip64.so.6", /cannot load ZLUDA_HIP_LIB: \/no\/such.*correct it/],
    ["libm.so.6", /has no hipRuntimeGetVersion/],
  ]) {
    const { stdout, messages } = section("just_init", { ZLUDA_HIP_LIB: library });
    assert.match(stdout, "CUDA_ERROR_NO_DEVICE");
    assert.is(messages.length, 1);
    assert.match(messages[0], advice);
  }
});

test("SHA-256 is right with and without the processor's instructions", () => {
  const input = Buffer.from(Array.from({ length: 300 }, (_, index) => index * 37));
  const expected = Array.from({ length: input.length + 1 }, (_, length) => `${sha256(input.subarray(0, length))}\n`);
  for (const flag of ["-DSHA256_PORTABLE", "-USHA256_PORTABLE"]) {
    const digest = build("digest.c", { flags: [flag, join(ROOT, "runtime-shim/store/sha256.c")] });
    assert.is(output([digest], {}, { input }), expected.join(""));
  }
});

test.run();
