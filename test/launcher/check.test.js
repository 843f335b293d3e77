// cuda_check's lines and its status.
import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { LIBRARIES } from "../../dist/pipeline/libraries.js";
import { cc, NATIVE, run } from "../shim/support.js";
import { CUDA_CHECK } from "../support/commands.js";
import { scratchTree } from "../support/scratch.js";
import { findLibLlvm } from "../support/tools.js";
import { zluda } from "./support.js";

const DRIVER_WORKS = `nvcuda    : OK (${join(NATIVE, "simulator/libamdhip64.so.6")})\n`;
const simulated = (flags, env) => zluda(["--simulate", "gfx1100", ...flags], { env });

test("it names HIP's library and runs a kernel, in the simulator despite HIP_PATH", () => {
  const env = { HIP_PATH: scratchTree({ "lib/libamdhip64.so.7": "another HIP" }) };
  const { stdout, stderr, status } = simulated([CUDA_CHECK, "--nvcuda"], env);
  assert.equal([stdout, status], [DRIVER_WORKS, 0]);
  assert.is(stderr, "A kernel ran on device 0 (gfx1100) and gave the right answer.\n");
});

test("it needs neither the launcher nor the precompiler", () => {
  const env = { LD_LIBRARY_PATH: "", ZLUDA_PRECOMPILER: "/absent", ZLUDA_SIMULATE: "gfx1030" };
  assert.is(run([CUDA_CHECK, "--nvcuda"], env).stdout, DRIVER_WORKS);
});

test("after a build that had no LLVM, it has its kernel compiled", () => {
  const ZLUDA_NATIVE_DIR = scratchTree();
  for (const name of ["shim", "simulator", "check"])
    cpSync(join(NATIVE, name), join(ZLUDA_NATIVE_DIR, name), { recursive: true });
  rmSync(join(ZLUDA_NATIVE_DIR, "check/.zluda"), { recursive: true });
  const libLlvm = findLibLlvm();
  const env = { ZLUDA_NATIVE_DIR, ZLUDA_JIT: "0", XDG_CACHE_HOME: scratchTree(), ZLUDA_LLVM: libLlvm };
  assert.match(simulated([CUDA_CHECK, "--nvcuda"], env).stdout, /^nvcuda +: OK /);
});

test("it has a line for each library, which names ROCm's", () => {
  const { stdout, status } = simulated([CUDA_CHECK, ...LIBRARIES.map(({ name }) => `--${name}`)]);
  assert.is(status, 0, stdout);
  assert.equal(
    stdout.match(/^\w+(?= *: OK)/gm),
    LIBRARIES.map(({ name }) => name),
  );
  assert.match(stdout, `cublas12  : OK (${join(NATIVE, "simulator/librocblas.so.4")})\n`);
});

test("it can be traced", () => {
  const logs = scratchTree();
  assert.is(simulated(["--zluda-trace", CUDA_CHECK, "--nvcuda"], { ZLUDA_LOG_DIR: logs }).stdout, DRIVER_WORKS);
  assert.match(readFileSync(join(logs, readdirSync(logs)[0], "log.txt"), "utf8"), /^cuLaunchKernel\(.*CUDA_SUCCESS$/m);
});

test("it gives the cause and the remedy, even of a crash", () => {
  const hip = scratchTree({
    "lib/libamdhip64.so.7": "not a library",
    "crash.c": "#include <signal.h>\n__attribute__((constructor)) static void start(void) { raise(SIGKILL); }",
  });
  cc("-shared", "-fPIC", join(hip, "crash.c"), "-o", join(hip, "crash.so"));
  for (const [env, pattern] of [
    [{ ZLUDA_HIP_LIB: "", HIP_PATH: hip }, /ERROR: cannot load AMD's HIP runtime \(.*libamdhip64\.so\.7.*\); install /],
    [{ ZLUDA_HIP_LIB: join(hip, "crash.so") }, /ERROR: crashed with signal 9 .*rocminfo$/m],
    [{ ZLUDA_NATIVE_DIR: hip }, /ERROR: .*libcuda\.so\.1 is missing.*npm run build/],
  ]) {
    const { stdout, status } = run([CUDA_CHECK, "--nvcuda"], env);
    assert.match(stdout, /^nvcuda {4}: .*\n$/);
    assert.match(stdout, pattern);
    assert.is(status, 1);
  }
});

test("wrong usage gives 2", () => {
  for (const word of ["--nonsense", "nvcuda"]) assert.is(run([CUDA_CHECK, word]).status, 2);
});

test.run();
