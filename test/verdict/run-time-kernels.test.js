// An application that makes its PTX as it runs is told so, and what one run leaves in the cache is enough for the next.
import { dirname } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scan } from "../../dist/cli/index.js";
import { fileOf, numbered, PROGRAM, storeOf, withJit } from "../resident/support.js";
import { output, run as runProgram } from "../shim/support.js";
import { fatbin, ptx } from "../support/fatbins.js";
import { elf, pe } from "../support/host-files.js";
import { makeStale, run, runJson, sha256 } from "../support/precompiler.js";
import { scratchFile, scratchTree } from "../support/scratch.js";
import { codesOf, LOADER } from "./support.js";

const IMPORTER = elf({ needed: ["libnvrtc.so.12"], imports: ["nvrtcCompileProgram"] });
const OPENER = elf({ sections: [[".rodata", "libnvrtc.so\0nvrtcCompileProgram\0"]] });
const WITH_PTX = elf({ sections: [[".nv_fatbin", fatbin(ptx())]] });
const FORBIDDEN = { ZLUDA_JIT: "0" };

test("a file that imports NVRTC or opens it is named, unless it is NVIDIA's", async () => {
  const windows = pe({ imports: [["nvrtc64_120_0.dll", "nvrtcCompileProgram"]] });
  const app = scratchTree({ a: IMPORTER, b: OPENER, c: windows, "libnvrtc.so.12": OPENER, plain: elf() });
  assert.equal((await scan([app])).nvrtcUsers, [`${app}/a`, `${app}/b`, `${app}/c`]);
  const { status, stdout } = await run([app, "--check"]);
  assert.is(status, 0);
  assert.match(stdout, /with NVRTC: .*\/a[^]*\nIt compiles kernels as it runs.*--cache --used/);
});

test("with no compiler, its check fails unless it has PTX of its own", async () => {
  const check = (files) => runJson([scratchTree({ program: OPENER, ...files }), "--check"], { env: FORBIDDEN });
  const { status, report, stderr } = await check({});
  assert.equal([status, report.ok, codesOf(report)], [1, false, ["run-time-kernels"]]);
  assert.match(stderr, /remedy: .*--cache --used[^]*\nNot ready: it compiles/);
  assert.equal(codesOf((await check({ "libcurand.so.10": WITH_PTX })).report), ["run-time-kernels"]);
  assert.equal(codesOf((await check({ "libown.so": WITH_PTX })).report), []);
});

test("its profile points to the cache, and an empty cache to a first run", async () => {
  const profile = scratchFile(`profile version=1\nkernel module=${sha256("")} name=other\n`);
  const app = scratchTree({ program: IMPORTER, "libcurand.so.10": WITH_PTX });
  const { stdout } = await run([app, "--check", "--profile", profile]);
  assert.match(stdout, /Nothing is ready: .*--cache --used/);
  for (const flags of [[], ["--check"]]) {
    const { status, report } = await runJson(["--cache", "--used", ...flags], {
      env: { XDG_CACHE_HOME: scratchTree() },
    });
    assert.equal([status, codesOf(report)], [1, ["unmatched-profile"]]);
    assert.match(report.problems[0].remedy, "run the application once");
  }
});

test("a kernel that is looked up and never launched needs no code, with or without a compiler", async () => {
  const env = withJit();
  const [forbidden, options] = [{ ...env, ...FORBIDDEN }, { env: { XDG_CACHE_HOME: env.XDG_CACHE_HOME } }];
  const [file, upgraded] = [fileOf(numbered(3)), fileOf(numbered(3, 10))];
  const job = ["find=k1", "k2"];
  output([PROGRAM, file, ...job], env);
  makeStale(storeOf(env));
  for (const [selection, module, printed] of [
    ["--cache", file, "k2 2\n"],
    [dirname(upgraded), upgraded, "k2 12\n"],
  ]) {
    const { status, report, stderr } = await runJson([selection, "--used"], options);
    assert.equal([status, report.kernels.map(({ name }) => name)], [0, ["k2"]]);
    assert.match(stderr, "Every kernel that your programs have used is ready.");
    const { stdout, messages } = runProgram([PROGRAM, module, ...job], forbidden);
    assert.equal([stdout, messages], [printed, []]);
  }
  // Its launch fails instead, and any other miss still fails at the look-up.
  assert.is(output([LOADER, "file", upgraded, "k3"], forbidden), "k3: CUDA_ERROR_NO_BINARY_FOR_GPU\n");
  const { stdout, stderr } = runProgram([LOADER, "file", upgraded, "k1"], forbidden);
  assert.match(stdout, /^launch.* failed with CUDA_ERROR_NO_BINARY_FOR_GPU\n$/);
  assert.match(stderr, /kernel k1 of .* is not precompiled/);
});

test.run();
