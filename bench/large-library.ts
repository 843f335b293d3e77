// All of llama.cpp: extracting it, compiling it, a second run, and a run with a profile of 50 kernels.
import { parseModule } from "../ptx-frontend/index.js";
import { scratchFile, scratchTree } from "../scripts/scratch.js";
import { cuobjdump } from "../scripts/setup/conda-programs.js";
import { mustRun } from "./measure.js";
import { PRECOMPILER } from "./programs.js";
import { type Figure, type FindPackage, modulesOf, type PackageModule, precompile } from "./runs.js";

const PROFILED_KERNELS = 50;

/** Kernels at even steps through the library. */
function profileOf(modules: readonly PackageModule[]): string {
  const lines = modules.flatMap(({ key, read }) =>
    parseModule(read()).kernels.map(({ name }) => `kernel module=${key} name=${name}\n`),
  );
  const chosen = Array.from(
    { length: PROFILED_KERNELS },
    (_, index) => lines[Math.floor((index * lines.length) / PROFILED_KERNELS)],
  );
  return scratchFile(`profile version=1\n${chosen.join("")}`);
}

export async function largeLibrary(findPackage: FindPackage): Promise<Figure[]> {
  const modules = modulesOf(findPackage("llama.cpp"));
  const library = modules[0]?.file;
  if (!library) throw new Error("llama.cpp holds no PTX");
  const extracted = await mustRun([...PRECOMPILER, library, "--extract", scratchTree(), "--quiet"]);
  const dumped = await mustRun([cuobjdump(), "-xptx", "all", library], { cwd: scratchTree() });
  const profiled = await precompile([library, "--profile", profileOf(modules)]);
  const cold = await precompile([library]);
  const second = await precompile([library], cold.store);
  for (const [name, { wall }] of Object.entries({ extracted, dumped, profiled, cold, second })) {
    console.log(`${name.padEnd(10)}${wall.toFixed(1)} s`);
  }
  return [
    { name: "--extract, times as fast as cuobjdump", value: dumped.wall / extracted.wall, atLeast: 1 },
    { name: "A second run, in percent of the cold one", value: (100 * second.wall) / cold.wall, atMost: 0.5 },
    {
      name: "Percent of the cold run's CPU time in the main process, which has one core",
      value: (100 * cold.inMainProcess) / cold.cpu,
      atMost: 2,
    },
    { name: "With the profile, times as fast", value: cold.wall / profiled.wall, atLeast: 30 },
  ];
}
