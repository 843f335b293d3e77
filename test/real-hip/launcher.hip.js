// `zluda --simulate TARGET --real-hip`, with nothing set but HIP_PATH.
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { zluda } from "../launcher/support.js";
import { cc, precompiled, programFile, REAL_HIP, SHIM } from "../shim/support.js";
import { CUDA_CHECK } from "../support/commands.js";
import { scratchTree } from "../support/scratch.js";

const onRealHip = (target, ...command) =>
  zluda(["--simulate", target, "--real-hip", "--", ...command], { env: { HIP_PATH: REAL_HIP }, cwd: scratchTree() });

for (const target of [
  "gfx900",
  "gfx906",
  "gfx908",
  "gfx90a",
  "gfx90c",
  "gfx942",
  "gfx1010",
  "gfx1030",
  "gfx1100",
  "gfx1151",
  "gfx1201",
]) {
  test(`a kernel runs on ${target}`, () => {
    const { stdout, stderr, status } = onRealHip(target, CUDA_CHECK, "--nvcuda");
    assert.is(status, 0, stdout);
    assert.match(stdout, join(REAL_HIP, "lib/libamdhip64.so"));
    assert.match(stderr, `(${target}) and gave the right answer`);
  });
}

const STRAY = `.version 8.0 .target sm_80 .address_size 64
.visible .entry stray() { .reg .b64 p; mov.b64 p, 0x123400; st.global.b32 [p], 1; ret; }`;

/** It is linked with the system's libstdc++, as a C++ program is. */
async function strayProgram() {
  const main = `#include "${programFile("program.h")}"
static void run(void) { start_with_module(); MUST(launch(kernel("stray"), 1, 1, NULL, NULL)); cuCtxSynchronize(); }
MAIN(SECTION(run))`;
  const folder = await precompiled({ "stray.ptx": STRAY, "stray.c": main });
  cc(join(folder, "stray.c"), "-o", join(folder, "stray"), SHIM, "-Wl,--no-as-needed", "-l:libstdc++.so.6");
  return [join(folder, "stray"), "run", join(folder, "stray.ptx")];
}

test("a C++ program starts, and its kernel's fault names the kernel", async () => {
  const { stderr, signal } = onRealHip("gfx1100", ...(await strayProgram()));
  assert.match(stderr, /^zluda simulator: kernel stray at 0x\w+ \(global_store.*0x123400/);
  assert.is(signal, "SIGABRT");
});

test("the self-test names the release", () => {
  const { stdout, status } = onRealHip("gfx1030", CUDA_CHECK, "--self-test", "--only", "contexts");
  assert.match(stdout, /^GPU: .*gfx1030, in the simulator\nHIP: 6\.\d\.\d+$/m);
  assert.is(status, 0, stdout);
});

test.run();
