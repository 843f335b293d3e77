// The kernels of kernels/, through PTX and as clang builds them for HIP: instructions executed in the simulator,
// registers and scratch. Both builds must give the same answers.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import koffi from "koffi";
import { readCodeObject } from "../dist/amdgpu-backend/llvm/code-object.js";
import { ROOT } from "../dist/scripts/setup/commands.js";
import { nvcc } from "../test/integration/support.js";
import { filesIn } from "../test/support/precompiler.js";
import { scratchTree } from "../test/support/scratch.js";
import { findToolchain, llvmTool } from "../test/support/tools.js";
import { PRECOMPILER } from "./measure.js";

const TARGET = "gfx1100";
const N = 256;
const WORDS = 9 * N * N;
const TO_DEVICE = 1;
const TO_HOST = 2;

/** Grid and block, in x and y. */
const LAUNCHES = {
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

function build(folder) {
  const source = join(ROOT, "bench/kernels/kernels.cu");
  const [ptx, native] = [join(folder, "kernels.ptx"), join(folder, "native.o")];
  execFileSync(nvcc(), ["-arch=sm_86", "-ptx", source, "-o", ptx]);
  execFileSync(PRECOMPILER[0], [PRECOMPILER[1], ptx, "--target", TARGET, "--quiet"]);
  const hip = ["-x", "hip", "-nogpuinc", "-nogpulib", "--cuda-device-only", "--no-gpu-bundle-output"];
  execFileSync(llvmTool("clang"), [
    ...hip,
    `--offload-arch=${TARGET}`,
    "-mcode-object-version=5",
    "-O3",
    source,
    "-o",
    native,
  ]);
  return [filesIn(folder, ".hsaco")[0], native].map((path) => readFileSync(path));
}

function openSimulator() {
  Object.assign(process.env, { ZLUDA_SIMULATE: TARGET, ZLUDA_LLVM: findToolchain().libLlvm });
  const library = koffi.load(join(ROOT, "build/simulator/libamdhip64.so.6"));
  const call = (name, types, ...args) => {
    const status = library.func(name, "int", types)(...args);
    if (status !== 0) throw new Error(`${name} gave ${status}`);
  };
  const make = (name, types, ...args) => {
    const made = new BigUint64Array(1);
    call(name, ["void *", ...types], made, ...args);
    return made[0];
  };
  return { call, make, executed: library.func("uint64_t zludaSimulatorInstructionCount()") };
}

/** Words that are modest numbers both as a float and as two halves. */
function operands(seed) {
  return Uint32Array.from(
    { length: WORDS },
    (_, index) => 0x3c003c00 | (Math.imul(index + seed, 0x9e3779b1) & 0x83ff83ff),
  );
}

function runAll({ call, make, executed }, object) {
  const copy = (to, from, types, direction) =>
    call("hipMemcpy", [...types, "size_t", "int"], to, from, 4 * WORDS, direction);
  const toDevice = (words) => {
    const address = make("hipMalloc", ["size_t"], 4 * WORDS);
    copy(address, words, ["uint64_t", "void *"], TO_DEVICE);
    return address;
  };
  const module = make("hipModuleLoadData", ["void *"], object);
  const { resources } = readCodeObject(object);
  const [first, second] = [1, 77].map(operands).map(toDevice);
  return Object.entries(LAUNCHES).map(([name, [gridX, gridY, blockX, blockY]]) => {
    const output = new Float32Array(WORDS);
    const values = BigUint64Array.of(first, second, toDevice(output), BigInt(N));
    const pointers = values.map((_, index) => koffi.address(values) + BigInt(8 * index));
    const kernel = make("hipModuleGetFunction", ["uint64_t", "str"], module, name);
    const before = Number(executed());
    const types = ["uint64_t", ...Array(7).fill("uint32_t"), "void *", "void *", "void *"];
    call("hipModuleLaunchKernel", types, kernel, gridX, gridY, 1, blockX, blockY, 1, 0, null, pointers, null);
    copy(output, values[2], ["void *", "uint64_t"], TO_HOST);
    return { name, output, instructions: Number(executed()) - before, ...resources.get(name) };
  });
}

function assertSameAnswers(ours, native) {
  const scale = native.output.reduce((largest, value) => Math.max(largest, Math.abs(value)), 0);
  const wrong = native.output.findIndex((value, index) => !(Math.abs(value - ours.output[index]) <= 1e-4 * scale));
  if (scale === 0 || wrong >= 0) throw new Error(`the two builds of ${ours.name} disagree, at word ${wrong}`);
}

export default function codeQuality() {
  const simulator = openSimulator();
  const [ours, native] = build(scratchTree()).map((object) => runAll(simulator, object));
  const ratios = ours.map((kernel, index) => {
    assertSameAnswers(kernel, native[index]);
    const both = (field) => `${kernel[field]} / ${native[index][field]}`;
    const ratio = kernel.instructions / native[index].instructions;
    console.log(
      `${kernel.name.padEnd(14)}${ratio.toFixed(2)}  instructions ${both("instructions")}, VGPRs ${both("vgprs")}, scratch ${both("scratch")}`,
    );
    return ratio;
  });
  const mean = (values) => values.reduce((product, value) => product * value) ** (1 / values.length);
  return [
    { name: "Instructions executed, over native", value: mean(ratios), atMost: 1.15 },
    {
      name: "VGPRs, over native",
      value: mean(ours.map(({ vgprs }, index) => vgprs / native[index].vgprs)),
      atMost: 1.15,
    },
    {
      name: "Kernels with scratch where native has none",
      value: ours.filter(({ scratch }, index) => scratch > 0 && native[index].scratch === 0).length,
      atMost: 0,
    },
  ];
}
