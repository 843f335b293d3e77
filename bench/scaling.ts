// How the cost grows with the input, and falls with a second worker.
import { scratchFile } from "../scripts/scratch.js";
import { generatedModule } from "./generated.js";
import { type Figure, type FindPackage, modulesOf, precompile, type PrecompileRun } from "./runs.js";

const LARGE_MODULE_BYTES = 10e6;

export async function scaling(findPackage: FindPackage): Promise<Figure[]> {
  const alone = (file: string): Promise<PrecompileRun> => precompile([file, "--jobs", "1"]);
  const outside = ({ cpu, inLlvm }: PrecompileRun): number => cpu - inLlvm;
  const base = await alone(generatedModule(10, 200));
  const figures: Figure[] = [];
  for (const [change, file] of [
    ["ten times the kernels", generatedModule(100, 200)],
    ["kernels ten times as long", generatedModule(10, 2000)],
  ] as const) {
    const run = await alone(file);
    figures.push(
      { name: `Time outside LLVM, with ${change}`, value: outside(run) / outside(base), atMost: 11 },
      { name: `A worker's memory, with ${change}`, value: run.childMegabytes / base.childMegabytes, atMost: 11 },
    );
  }

  const large = modulesOf(findPackage("llama.cpp")).filter(({ size }) => size >= LARGE_MODULE_BYTES);
  const [smallest] = large.sort((a, b) => a.size - b.size);
  if (!smallest) throw new Error("llama.cpp has no large module");
  const file = scratchFile(smallest.read());
  // A virtual machine's speed drifts by more than the margin, so the two take turns.
  const seconds = { 1: 0, 2: 0 };
  for (const jobs of [1, 2, 2, 1, 1, 2, 2, 1] as const) {
    const { wall, cpu } = await precompile([file, "--jobs", String(jobs)]);
    console.log(`--jobs ${jobs}: ${cpu.toFixed(1)} s of CPU, ${wall.toFixed(1)} s in all`);
    seconds[jobs] += wall;
  }
  return [
    ...figures,
    { name: "Times as fast with two workers, on one large module", value: seconds[1] / seconds[2], atLeast: 1.8 },
  ];
}
