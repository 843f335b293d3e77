// A cold compile of libcurand, libnvjpeg and every tenth module of llama.cpp, beside ptxas and beside clang.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { KERNEL_SYMBOL } from "../amdgpu-backend/interface.js";
import { lowerBatch } from "../amdgpu-backend/lower-batch.js";
import { namedTarget } from "../pipeline/gpus.js";
import { eachAtOnce } from "../pipeline/steps.js";
import { parseModule } from "../ptx-frontend/index.js";
import { scratchFile, scratchTree } from "../scripts/scratch.js";
import type { Command } from "../scripts/setup/commands.js";
import { at } from "../support/collections.js";
import { compare } from "./cold-compile.js";
import { mustRun, startClock, type Times } from "./measure.js";
import { llvmProgram } from "./programs.js";
import { type Figure, type FindPackage, modulesOf, precompile } from "./runs.js";

async function twoAtATime(commands: readonly Command[]): Promise<Times> {
  const elapsed = startClock();
  await eachAtOnce(commands, 2, undefined, mustRun);
  return elapsed();
}

/** Writes all of a module's kernels as one LLVM module. */
function lower(ptx: Buffer, output: string): void {
  const module = parseModule(ptx);
  const names = module.kernels.map(({ name }) => name);
  const files = at(lowerBatch(module, names, [namedTarget("gfx1100")]), 0).modules.map(({ ir }, index) =>
    scratchFile(String(ir).replaceAll(KERNEL_SYMBOL, `kernel${index}`)),
  );
  execFileSync(llvmProgram("llvm-link"), ["-S", "--suppress-warnings", "-o", output, scratchFile(""), ...files]);
}

export async function compileTime(findPackage: FindPackage): Promise<Figure[]> {
  const whole = ["libcurand", "libnvjpeg"].map(findPackage).flatMap(modulesOf);
  const tenth = modulesOf(findPackage("llama.cpp")).filter((_, index) => index % 10 === 4);
  const [ptxFolder, irFolder] = [scratchTree(), scratchTree()];
  const files = [...whole, ...tenth].map(({ read }, index) => {
    const text = Buffer.from(String(read()).replace(/^\.target .*/m, ".target sm_86"));
    const [ptx, ir] = [join(ptxFolder, `${index}.ptx`), join(irFolder, `${index}.ll`)];
    writeFileSync(ptx, text);
    lower(text, ir);
    return { text, ir };
  });

  const ours = await precompile([ptxFolder, "--jobs", "2"]);
  const sideBySide = await compare(files.map(({ text }) => ({ text: text.toString("latin1"), copies: 1 })));
  const compile = [llvmProgram("clang"), "-c", "-w", "-O3", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib"];
  const withClang = await twoAtATime(files.map(({ ir }) => [...compile, ir, "-o", `${ir}.out`]));
  for (const [name, { cpu, wall }] of Object.entries({ ours, clang: withClang })) {
    console.log(`${name.padEnd(6)}${cpu.toFixed(1)} s of CPU, ${wall.toFixed(1)} s in all`);
  }
  return [
    { name: "CPU time, over that of ptxas", value: sideBySide.ours / sideBySide.ptxas, atMost: 1.7 },
    { name: "Times as fast as clang -O3 on our IR", value: withClang.wall / ours.wall, atLeast: 1.15 },
    { name: "Percent of CPU time outside LLVM", value: 100 * (1 - ours.inLlvm / ours.cpu), atMost: 15 },
  ];
}
