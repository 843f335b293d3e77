// How the cost grows with the input, and falls with a second worker.
import { scratchFile } from "../scripts/scratch.js";
import { type Figure, type FindPackage, modulesOf, precompile, type PrecompileRun } from "./runs.js";

const LARGE_MODULE_BYTES = 10e6;

/** Kernels of loads, arithmetic and branches, each step in new registers as a compiler would write it. */
function generated(kernels: number, steps: number): string {
  const step = (
    _: unknown,
    at: number,
  ): string => `ld.global.u32 %v${at}, [%data+${4 * at}]; mad.lo.u32 %sum, %sum, %v${at}, ${at};
    setp.lt.u32 %p${at}, %sum, %v${at}; @%p${at} bra SKIP${at}; st.global.u32 [%data+${4 * at}], %sum; SKIP${at}:`;
  const kernel = (_: unknown, index: number): string => `.entry k${index}(.param .u64 data) {
    .reg .u64 %data; .reg .u32 %sum, %v<${steps}>; .reg .pred %p<${steps}>;
    ld.param.u64 %data, [data]; mov.u32 %sum, %tid.x; mad.wide.u32 %data, %sum, ${index + 1}, %data;
    ${Array.from({ length: steps }, step).join("\n")} }`;
  return scratchFile(
    `.version 8.0\n.target sm_86\n.address_size 64\n${Array.from({ length: kernels }, kernel).join("\n")}`,
  );
}

export async function scaling(findPackage: FindPackage): Promise<Figure[]> {
  const alone = (file: string): Promise<PrecompileRun> => precompile([file, "--jobs", "1"]);
  const outside = ({ cpu, inLlvm }: PrecompileRun): number => cpu - inLlvm;
  const base = await alone(generated(10, 200));
  const figures: Figure[] = [];
  for (const [change, file] of [
    ["ten times the kernels", generated(100, 200)],
    ["kernels ten times as long", generated(10, 2000)],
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
