// Builds kernels and C programs, and runs them on the simulator.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { scratchFile } from "../support/scratch.js";
import { findLibLlvm, llvmTool } from "../support/tools.js";

export const HERE = path.dirname(fileURLToPath(import.meta.url));
export const ROOT = path.join(HERE, "../..");
export const NATIVE = path.resolve(process.env.ZLUDA_NATIVE_DIR || path.join(ROOT, "build"));
export const LIBRARY = path.join(NATIVE, "simulator/libamdhip64.so.6");
export const GENERATIONS = ["gfx942", "gfx1030", "gfx1100", "gfx1201"];
export const waveSize = (target) => (target.startsWith("gfx9") ? 64 : 32);

// For every program that the tests start: the system's loader does not know an LLVM from conda.
process.env.ZLUDA_LLVM = findLibLlvm();

export const execute = (command, args, input) =>
  execFileSync(command, args, { input, maxBuffer: 1 << 28, stdio: "pipe" });

function memoised(build) {
  const results = new Map();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!results.has(key)) results.set(key, build(...args));
    return results.get(key);
  };
}

export const [CC, ...CC_FLAGS] = (process.env.CC || "cc").split(" ");
export const C_FLAGS = [...CC_FLAGS, "-std=c11", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", `-I${ROOT}/simulator`];

/** A program from programs/, linked with the simulator unless it is given other `inputs`. */
export const program = memoised((name, inputs = [LIBRARY, `-Wl,-rpath,${path.dirname(LIBRARY)}`]) => {
  const sanitizers = fs.readFileSync(LIBRARY).includes("__asan_init") ? ["-fsanitize=address,undefined"] : [];
  const output = scratchFile("");
  const source = path.join(HERE, `programs/${name}.c`);
  execute(CC, [...C_FLAGS, ...sanitizers, source, ...inputs, "-pthread", "-lm", "-ldl", "-o", output]);
  return output;
});

export function buildFor(target, flags, input) {
  const output = scratchFile("");
  const common = [
    "--target=amdgcn-amd-amdhsa",
    `-mcpu=${target}`,
    "-nogpulib",
    "-nostdlibinc",
    "-mcode-object-version=5",
  ];
  execute(llvmTool("clang"), [...common, ...flags, "-o", output], input);
  return output;
}

const KERNEL_FLAGS = ["-O2", "-ffp-contract=off", "-fno-math-errno", "-Wall", "-Werror"];
const kernelSource = (name) => path.join(HERE, `kernels/${name}.c`);

export const compile = memoised((name, target, ...flags) =>
  buildFor(target, [...KERNEL_FLAGS, ...flags, kernelSource(name)]),
);

export function compileForHost(name) {
  const output = scratchFile("");
  execute(llvmTool("clang"), [...KERNEL_FLAGS, kernelSource(name), "-D_GNU_SOURCE", "-rdynamic", "-lm", "-o", output]);
  return output;
}

/** `kernels` maps names to their bodies, or to { body, ...declarations }. Each takes one pointer, at s[0:1]. */
export function assemble(target, kernels) {
  const all = Object.entries(kernels).map(([name, kernel]) => ({
    name,
    ...{ vgprs: 64, agprs: 0, lds: 0, scratch: 0, threads: 1024, directives: "" },
    ...(typeof kernel === "string" ? { body: kernel } : kernel),
  }));
  const code = all.map(
    ({ name, body, vgprs, agprs, lds, scratch, directives }) => `
      .text
      .p2align 8
      .protected ${name}
      .globl ${name}
      ${name}:
      ${body.replaceAll(";", "\n")}
      s_endpgm
      .rodata
      .p2align 6
      .amdhsa_kernel ${name}
        .amdhsa_user_sgpr_kernarg_segment_ptr 1
        ${waveSize(target) === 32 ? ".amdhsa_wavefront_size32 1" : ""}
        ${/^gfx9(0a|42|50)/.test(target) ? `.amdhsa_accum_offset ${vgprs}` : ""}
        .amdhsa_next_free_vgpr ${vgprs + agprs}
        .amdhsa_next_free_sgpr 64
        .amdhsa_group_segment_fixed_size ${lds}
        .amdhsa_private_segment_fixed_size ${scratch}
        ${directives.replaceAll(";", "\n")}
      .end_amdhsa_kernel`,
  );
  const metadata = {
    "amdhsa.version": [1, 2],
    "amdhsa.kernels": all.map(({ name, vgprs, agprs, lds, scratch, threads }) => ({
      ".name": name,
      ".symbol": `${name}.kd`,
      ".args": [{ ".offset": 0, ".size": 8, ".value_kind": "by_value" }],
      ".kernarg_segment_size": 64,
      ".kernarg_segment_align": 8,
      ".group_segment_fixed_size": lds,
      ".private_segment_fixed_size": scratch,
      ".wavefront_size": waveSize(target),
      ".sgpr_count": 64,
      ".vgpr_count": vgprs + agprs,
      ".max_flat_workgroup_size": threads,
    })),
  };
  const text = `${code.join("\n")}\n.amdgpu_metadata\n---\n${JSON.stringify(metadata, null, 1)}\n...\n.end_amdgpu_metadata\n`;
  const halves = /^gfx1[12]/.test(target) ? ["-Xclangas", "-target-feature", "-Xclangas", "+real-true16"] : [];
  return buildFor(target, [...halves, "-Qunused-arguments", "-x", "assembler", "-"], text);
}

export function start(executable, args, { target = "gfx1100", input, env } = {}) {
  const result = spawnSync(executable, args, {
    input,
    env: { ...process.env, ZLUDA_SIMULATE: target, ...env },
    maxBuffer: 1 << 28,
    timeout: 60_000,
  });
  return { ...result, stderr: result.stderr.toString() };
}

export const words = (buffer) => new Uint32Array(new Uint8Array(buffer).buffer);

/** Starts programs/run.c, which gives each kernel its own copy of `input`. */
export function attempt(object, kernels, options = {}) {
  const { grid = 1, block = 32, lds = 0, stack = 1024, memory = "device", input = new Uint32Array(1024) } = options;
  const shape = (size) => [...[size].flat(), 1, 1].slice(0, 3);
  const args = [object, memory, ...shape(grid), ...shape(block), lds, stack, ...[kernels].flat()].map(String);
  return start(program("run"), args, { ...options, input });
}

/** The words that each kernel leaves in its buffer. */
export function launch(object, kernels, options) {
  const result = attempt(object, kernels, options);
  if (result.status !== 0) throw new Error(`${result.signal ?? result.status}: ${result.stderr}`);
  const all = words(result.stdout);
  if (!Array.isArray(kernels)) return all;
  const each = all.length / kernels.length;
  return kernels.map((_, i) => all.subarray(i * each, (i + 1) * each));
}
