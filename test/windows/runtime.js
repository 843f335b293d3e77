// NVIDIA's own runtime for Windows on the DLL, and the DLL against the recordings of NVIDIA's driver.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../dist/scripts/setup/commands.js";
import { cCompiler } from "../../dist/scripts/setup/tools.js";
import { windowsWheel } from "../../dist/scripts/setup/windows.js";
import { crossBuild, DRIVER, embedded, precompileOnLinux, SIMULATED, ZLUDA } from "./programs.js";
import { folder, output, windowsPath, wine } from "./wine.js";

const EXPECTED = /^1 .*\[ZLUDA\]\n135 200\n335 400\n$/;

async function programOn(spec, file, ...flags) {
  const [cwd, runtime] = [folder(), join(windowsWheel(spec), file)];
  cpSync(runtime, join(cwd, basename(runtime)));
  await precompileOnLinux(crossBuild("programs/runtime.c", join(cwd, "runtime.exe"), embedded(5), runtime, ...flags));
  return cwd;
}

test("cudart64_12.dll initialises, allocates, copies and launches, traced or not", async () => {
  const cwd = await programOn("nvidia-cuda-runtime-cu12==12.9.79", "nvidia/cuda_runtime/bin/cudart64_12.dll");
  const { status, stdout, stderr } = wine([...SIMULATED, "runtime.exe"], {}, { cwd });
  assert.match(stdout, EXPECTED);
  assert.equal([status, stderr], [0, ""]);
  const logs = folder();
  assert.match(
    output(
      [ZLUDA, "--zluda-trace", ...SIMULATED.slice(1), "runtime.exe"],
      { ZLUDA_LOG_DIR: windowsPath(logs) },
      { cwd },
    ),
    EXPECTED,
  );
  assert.match(
    readFileSync(join(logs, readdirSync(logs)[0], "log.txt"), "utf8"),
    /^cuLaunchKernel\(.* -> CUDA_SUCCESS$/m,
  );
});

test("cudart64_13.dll is given the DLL that it asks the driver for, and one line says so where that is missing", async () => {
  const [spec, file] = ["nvidia-cuda-runtime==13.2.51", "nvidia/cu13/bin/x86_64/cudart64_13.dll"];
  const cwd = await programOn(spec, file, "-DcudaGetDeviceProperties_v2=cudaGetDeviceProperties");
  assert.match(
    wine([...SIMULATED, "runtime.exe"], {}, { cwd }).stderr,
    /^zluda: .* needs nvcudart_hybrid64.dll, .*\n$/,
  );
  crossBuild("programs/hybrid.c", join(cwd, "nvcudart_hybrid64.dll"));
  assert.match(wine([...SIMULATED, "runtime.exe"], {}, { cwd }).stdout, /^asked for an address\n/);
});

/** On Windows a program's exit handlers run before any DLL shuts down, so there the driver still answers. */
const onWindows = (recorded) => recorded.replace("CUDA_ERROR_DEINITIALIZED = 1", "CUDA_ERROR_DEINITIALIZED = 0");

for (const name of ["mistakes", "everyday"]) {
  test(`${name}.c prints what it printed on NVIDIA's driver`, async () => {
    const cwd = folder();
    writeFileSync(join(cwd, "kernels.ptx"), readFileSync(join(ROOT, "test/shim/programs/kernels.ptx")));
    await precompileOnLinux(cwd);
    crossBuild(`../shim/programs/${name}.c`, join(cwd, "program.exe"), DRIVER, "-lwinpthread");
    const recorded = readFileSync(join(ROOT, `test/shim/recorded/${name}.txt`), "utf8");
    const sections = [...recorded.matchAll(/^# (\w+)$/gm)].map(([, section]) => section);
    writeFileSync(
      join(cwd, "all.bat"),
      sections.map((each) => `@echo # ${each}\r\n@program ${each} kernels.ptx\r\n`).join(""),
    );
    assert.fixture(output([...SIMULATED, "cmd", "/c", "all.bat"], {}, { cwd }), onWindows(recorded));
  });
}

test("the simulator's fmal for Windows gives what glibc's does", () => {
  const [cwd, [compiler, ...flags]] = [folder(), cCompiler()];
  execFileSync(compiler, [...flags, join(ROOT, "test/windows/programs/fma.c"), "-o", "fma", "-lm"], { cwd });
  const simulator = ["windows", "support"].map((name) => join(ROOT, `simulator/support/${name}.c`));
  crossBuild("programs/fma.c", join(cwd, "fma.exe"), ...simulator, `-I${join(ROOT, "simulator")}`, "-lwinpthread");
  assert.is(output([join(cwd, "fma.exe")]), execFileSync(join(cwd, "fma"), { encoding: "utf8" }));
});
