// A cold compile of libcurand, libnvjpeg and every tenth module of llama.cpp, beside ptxas and beside clang.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { lowerBatch } from "../dist/amdgpu-backend/lower-batch.js";
import { findTarget } from "../dist/amdgpu-backend/targets.js";
import { parseModule } from "../dist/ptx-frontend/index.js";
import { nvcc } from "../test/integration/support.js";
import { scratchTree } from "../test/support/scratch.js";
import { llvmTool } from "../test/support/tools.js";
import { childSeconds } from "./measure.js";
import { modulesOf, mustRun, precompile } from "./runs.js";

async function twoAtATime(commands) {
  const queue = [...commands];
  const [cpuBefore, started] = [childSeconds(), performance.now()];
  const work = async () => {
    while (queue.length > 0) await mustRun(queue.shift());
  };
  await Promise.all([work(), work()]);
  return { cpu: childSeconds() - cpuBefore, wall: (performance.now() - started) / 1000 };
}

export default async function compileTime(findPackage) {
  const [curand, nvjpeg, llama] = await Promise.all(["libcurand", "libnvjpeg", "llama.cpp"].map(findPackage));
  const tenth = modulesOf(llama).filter((_, index) => index % 10 === 4);
  const [ptxFolder, irFolder] = [scratchTree(), scratchTree()];
  const files = [...modulesOf(curand), ...modulesOf(nvjpeg), ...tenth].map(({ read }, index) => {
    const text = Buffer.from(
      read()
        .toString()
        .replace(/^\.target .*/m, ".target sm_86"),
    );
    const module = parseModule(text);
    const [ptx, ir] = [join(ptxFolder, `${index}.ptx`), join(irFolder, `${index}.ll`)];
    writeFileSync(ptx, text);
    writeFileSync(
      ir,
      lowerBatch(
        module,
        module.kernels.map(({ name }) => name),
        [findTarget("gfx1100")],
      )[0].ir,
    );
    return { ptx, ir };
  });

  const ours = await precompile([ptxFolder, "--jobs", "2"]);
  const assemble = [join(dirname(nvcc()), "ptxas"), "-O3", "-arch=sm_86", "-w", "-o", "/dev/null"];
  const ptxas = await twoAtATime(files.map(({ ptx }) => [...assemble, ptx]));
  const compile = [llvmTool("clang"), "-O3", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib"];
  const clang = await twoAtATime(files.map(({ ir }) => [...compile, ir, "-o", `${ir}.out`]));
  for (const [name, { cpu, wall }] of Object.entries({ ours, ptxas, clang })) {
    console.log(`${name.padEnd(6)}${cpu.toFixed(1)} s of CPU, ${wall.toFixed(1)} s in all`);
  }
  return [
    { name: "CPU time, over that of ptxas", value: ours.cpu / ptxas.cpu, atMost: 1.7 },
    { name: "Times as fast as clang -O3 on our IR", value: clang.wall / ours.wall, atLeast: 1.15 },
    { name: "Percent of CPU time outside LLVM and lld", value: 100 * (1 - ours.inLlvm / ours.cpu), atMost: 15 },
  ];
}
