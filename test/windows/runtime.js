// NVIDIA's own runtime for Windows on the DLL, and the DLL against the recordings of NVIDIA's driver.
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ROOT } from "../../scripts/setup/commands.js";
import { windowsWheel } from "../../scripts/setup/windows.js";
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
  assert.match(output([ZLUDA, "--zluda-trace", ...SIMULATED.slice(1), "runtime.exe"], { ZLUDA_LOG_DIR: windowsPath(logs) }, { cwd }), EXPECTED);
  assert.match(readFileSync(join(logs, readdirSync(logs)[0], "log.txt"), "utf8"), /^cuLaunchKernel\(.* -> CUDA_SUCCESS$/m);
});

test("cudart64_13.dll", async () => {
  const cwd = await programOn("nvidia-cuda-runtime==13.2.51", "nvidia/cu13/bin/x86_64/cudart64_13.dll", "-DcudaGetDeviceProperties_v2=cudaGetDeviceProperties");
  console.log(wine([...SIMULATED, "runtime.exe"], {}, { cwd }));
  const logs = folder();
  wine([ZLUDA, "--zluda-trace", ...SIMULATED.slice(1), "runtime.exe"], { ZLUDA_LOG_DIR: windowsPath(logs) }, { cwd });
  console.log(readFileSync(join(logs, readdirSync(logs)[0], "log.txt"), "utf8").split("\n").filter(l=>!l.startsWith("cuGetProc")).slice(0,20).join("\n"));
});

for (const name of ["mistakes", "everyday"]) {
  test(`${name}.c prints what it printed on NVIDIA's driver`, async () => {
    const cwd = folder();
    writeFileSync(join(cwd, "kernels.ptx"), readFileSync(join(ROOT, "test/shim/programs/kernels.ptx")));
    await precompileOnLinux(cwd);
    crossBuild(`../shim/programs/${name}.c`, join(cwd, "program.exe"), DRIVER, "-lwinpthread");
    const recorded = readFileSync(join(ROOT, `test/shim/recorded/${name}.txt`), "utf8");
    const sections = [...recorded.matchAll(/^# (\w+)$/gm)].map(([, section]) => section);
    writeFileSync(join(cwd, "all.bat"), sections.map((each) => `@echo # ${each}\r\n@program ${each} kernels.ptx\r\n`).join(""));
    assert.fixture(output([...SIMULATED, "cmd", "/c", "all.bat"], {}, { cwd }), recorded.slice(recorded.indexOf("# ")));
  });
}
