// node scripts/run.js bench/simulator.ts [TARGET]
// Wave instructions that the simulator executes in a second of CPU time.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { buildNative } from "../scripts/native/linux.js";
import { ROOT, setUp } from "../scripts/setup/commands.js";
import { installTools, TO_TEST } from "../scripts/setup/tools.js";
import { findLibLlvm } from "../support/toolchain.js";
import { buildC, buildWith, llvmProgram, SIMULATOR } from "./programs.js";

const KERNELS = ["stream", "hashing", "tiled_gemm", "float_functions", "packed_halves"];
const RUNS = 3;
/** As run.c takes them: where the buffer lies, the grid, the block, dynamic LDS and the stack. */
const LAUNCH = ["device", 256, 1, 1, 256, 1, 1, 0, 1024].map(String);

function buildKernels(target: string): string {
  const gpu = ["--target=amdgcn-amd-amdhsa", `-mcpu=${target}`, "-nogpulib", "-nostdlibinc", "-mcode-object-version=5"];
  const flags = ["-O2", "-ffp-contract=off", "-fno-math-errno"];
  return buildWith([llvmProgram("clang"), ...gpu, ...flags, join(ROOT, "test/simulator/kernels/speed.c")]);
}

function buildRunner(): string {
  const source = join(ROOT, "test/simulator/programs/run.c");
  return buildC(`-I${join(ROOT, "simulator")}`, source, SIMULATOR, `-Wl,-rpath,${dirname(SIMULATOR)}`);
}

await setUp(() => {
  installTools(TO_TEST);
  buildNative();
  const target = process.argv[2] ?? "gfx1100";
  const [object, runner] = [buildKernels(target), buildRunner()];
  const input = new Float32Array(1 << 20).map((_, i) => (i % 97) / 64);
  const env = { ...process.env, ZLUDA_SIMULATE: target, ZLUDA_LLVM: findLibLlvm() };

  for (const kernel of KERNELS) {
    const args = [object, ...LAUNCH, ...Array<string>(RUNS).fill(kernel)];
    const { status, stderr } = spawnSync(runner, args, {
      input,
      env,
      stdio: ["pipe", "ignore", "pipe"],
      encoding: "utf8",
    });
    if (status !== 0) throw new Error(stderr);
    const runs = stderr.matchAll(/(\d+) instructions in ([\d.]+) s/g);
    const rates = Array.from(runs, ([, count, seconds]) => Number(count) / Number(seconds));
    console.log(`${kernel.padEnd(16)} ${(Math.max(...rates) / 1e6).toFixed(0).padStart(4)} million a second`);
  }
});
