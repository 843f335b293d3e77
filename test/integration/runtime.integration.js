// Programs as nvcc builds them, with NVIDIA's own runtime, print in the simulator what they printed on an NVIDIA GPU.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { zluda } from "../launcher/support.js";
import { ROOT } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";
import { assertPrintsRecorded, compile, precompiled, recorded, simulate } from "./cuda-programs.js";
import { shell } from "./support.js";

for (const [release, name, ...flags] of [
  [12.9, "runtime"],
  [13.2, "runtime"],
  [12.9, "runtime", "-arch=sm_86", "-cudart=shared", "--default-stream=per-thread"],
  [13.2, "runtime", "-arch=sm_90", "-cudart=shared"],
]) {
  test(`${name}.cu, by nvcc ${release} ${flags.join(" ")}`, async () => {
    assertPrintsRecorded(await precompiled(release, name, flags), name);
  });
}

test("services.cu, by nvcc 12.9", async () => {
  const { stdout, stderr } = simulate(await precompiled(12.9, "services", ["-arch=sm_86"]));
  assert.fixture(stderr + stdout, recorded("services"));
});

let program;
const shared = async () => (program ??= await precompiled(13.2, "runtime"));

test("tracing changes nothing, and shows the runtime's start-up and its module", async () => {
  const logs = scratchTree();
  assert.fixture(simulate(await shared(), ["--zluda-trace"], { ZLUDA_LOG_DIR: logs }).stdout, recorded("runtime"));
  assert.match(
    readFileSync(join(logs, "runtime/log.txt"), "utf8"),
    /\[1\] handshake\(.*-> CUDA_SUCCESS\n[^]*\ncuLibraryLoadData\(/,
  );
  assert.match(readFileSync(join(logs, "runtime/module_0001.ptx"), "utf8"), ".entry _Z3addPii");
});

test("a program with no PTX is told so, once", () => {
  const { stdout, stderr } = simulate(compile(13.2, "runtime", ["-gencode=arch=compute_86,code=sm_86"]));
  assert.match(stdout, "cudaErrorNoKernelImageForDevice");
  assert.match(stderr, /^zluda: .*runtime has NVIDIA machine code.*\n$/);
});

test("built with --no-handshake, the shim says why the runtime does not start", async () => {
  const out = scratchTree();
  shell([process.execPath, join(ROOT, "scripts/build-native.js"), "shim", "--no-handshake", "--out", out], {
    env: { CFLAGS: "-O0" },
  });
  const inner = ["env", "LD_AUDIT=", `LD_LIBRARY_PATH=${join(out, "shim")}`, await shared()];
  const { status, stderr } = zluda(["--simulate", "gfx1100", "--", ...inner]);
  assert.equal([status, stderr], [1, "zluda: in a build with --no-handshake, NVIDIA's runtime is not supported\n"]);
});

test.run();
