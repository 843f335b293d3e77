// The kernels of kernels/, through PTX and as clang builds them for HIP: instructions executed in the simulator,
// registers and scratch. Both builds must give the same answers.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readCodeObject } from "../amdgpu-backend/llvm/code-object.js";
import type { Resources } from "../amdgpu-backend/llvm/interface.js";
import { scratchTree } from "../scripts/scratch.js";
import { ROOT } from "../scripts/setup/commands.js";
import { nvcc } from "../scripts/setup/conda-programs.js";
import { type LaunchShape, SimulatedHip } from "./hip.js";
import { buildWith, llvmProgram, fileEndingIn, PRECOMPILER_SCRIPT } from "./programs.js";
import type { Figure } from "./runs.js";

interface KernelRun extends Resources {
  readonly output: Float32Array;
  readonly instructions: number;
}

const SOURCE = join(ROOT, "bench/kernels/kernels.cu");
const TARGET = "gfx1100";
const N = 256;
const WORDS = 9 * N * N;

const LAUNCHES: Readonly<Record<string, LaunchShape>> = {
  saxpy: [N, 1, 256, 1],
  reduction: [8, 1, 256, 1],
  scan: [N, 1, 256, 1],
  transpose: [N / 32, N / 32, 32, 8],
  stencil: [N / 16, N / 16, 16, 16],
  tiled_gemm: [N / 16, N / 16, 16, 16],
  tensor_gemm: [N / 16, N / 16, 32, 1],
  quantised_dot: [N, 1, 32, 1],
  softmax: [N, 1, 32, 1],
};

function buildThroughPtx(): Buffer {
  const folder = scratchTree();
  const ptx = join(folder, "kernels.ptx");
  execFileSync(nvcc(), ["-arch=sm_86", "-ptx", SOURCE, "-o", ptx]);
  execFileSync(process.execPath, [PRECOMPILER_SCRIPT, ptx, "--target", TARGET, "--quiet"]);
  return readFileSync(fileEndingIn(folder, ".hsaco"));
}

function buildForHip(): Buffer {
  const hip = ["-x", "hip", "-nogpuinc", "-nogpulib", "--cuda-device-only", "--no-gpu-bundle-output"];
  return readFileSync(
    buildWith([llvmProgram("clang"), ...hip, `--offload-arch=${TARGET}`, "-mcode-object-version=5", "-O3", SOURCE]),
  );
}

/** Words that are modest numbers both as a float and as two halves. */
function operands(seed: number): Uint32Array {
  return Uint32Array.from(
    { length: WORDS },
    (_, index) => 0x3c003c00 | (Math.imul(index + seed, 0x9e3779b1) & 0x83ff83ff),
  );
}

/** Loads a code object, and gives a way to run its kernels. */
function load(hip: SimulatedHip, object: Buffer): (name: string, shape: LaunchShape) => KernelRun {
  const module = hip.loadModule(object);
  const { resources } = readCodeObject(object);
  const inputs = [1, 77].map((seed) => hip.upload(operands(seed)));
  return (name, shape) => {
    const output = new Float32Array(WORDS);
    const address = hip.upload(output);
    const before = hip.instructionCount();
    hip.launch(module, name, shape, BigUint64Array.of(...inputs, address, BigInt(N)));
    hip.download(output, address);
    return { output, instructions: hip.instructionCount() - before, ...(resources.get(`${name}.kd`) as Resources) };
  };
}

function assertSameAnswers(name: string, ours: Float32Array, native: Float32Array): void {
  const scale = native.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  const wrong = native.findIndex((value, index) => !(Math.abs(value - (ours[index] ?? NaN)) <= 1e-4 * scale));
  if (scale === 0 || wrong >= 0) throw new Error(`the two builds of ${name} disagree, at word ${wrong}`);
}

export function codeQuality(): Figure[] {
  const hip = new SimulatedHip(TARGET);
  const [runOurs, runNative] = [load(hip, buildThroughPtx()), load(hip, buildForHip())];
  const pairs = Object.entries(LAUNCHES).map(([name, shape]) => {
    const [ours, native] = [runOurs(name, shape), runNative(name, shape)];
    assertSameAnswers(name, ours.output, native.output);
    const both = (field: "instructions" | "vgprs" | "scratch"): string => `${ours[field]} / ${native[field]}`;
    const ratio = ours.instructions / native.instructions;
    console.log(
      `${name.padEnd(14)}${ratio.toFixed(2)}  instructions ${both("instructions")}, VGPRs ${both("vgprs")}, scratch ${both("scratch")}`,
    );
    return { ours, native };
  });
  const geometricMeanRatio = (field: "instructions" | "vgprs"): number =>
    pairs.reduce((product, { ours, native }) => product * (ours[field] / native[field]), 1) ** (1 / pairs.length);
  return [
    { name: "Instructions executed, over native", value: geometricMeanRatio("instructions"), atMost: 1.15 },
    { name: "VGPRs, over native", value: geometricMeanRatio("vgprs"), atMost: 1.15 },
    {
      name: "Kernels with scratch where native has none",
      value: pairs.filter(({ ours, native }) => ours.scratch > 0 && native.scratch === 0).length,
      atMost: 0,
    },
  ];
}
