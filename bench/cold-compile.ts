// A cold compile beside ptxas, on a sample of each package of the corpus and of PyTorch, cuSPARSE and faiss.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { eachAtOnce } from "../pipeline/steps.js";
import { scratchFile, scratchTree } from "../scripts/scratch.js";
import type { Command } from "../scripts/setup/commands.js";
import { nvccOf } from "../scripts/setup/conda-programs.js";
import { at, range } from "../support/collections.js";
import { tableHead, tableRow } from "./markdown.js";
import { mustRun, startClock } from "./measure.js";
import { getPackage, pythonWithFrameworks, readTable } from "./packages.js";
import { type Figure, type FindPackage, modulesOf, type PackageModule, precompile } from "./runs.js";
import { type SampledModule, sampleOf } from "./sample.js";

const CUSPARSE = { name: "libcusparse", registry: "conda-forge", spec: "libcusparse=12.5.10.65" };
const FAISS = { name: "libfaiss", registry: "conda-forge", spec: "libfaiss=1.7.4=cuda112hb18a002_0_cuda" };

/** Kernels that are slow to compile for another reason than their length, by a part of their names. */
const SLOWEST: Readonly<Record<string, string>> = { libxgboost: "ShapInteractions", gromacs: "nbnxn_kernel" };

interface Sample {
  readonly name: string;
  readonly modules: () => PackageModule[];
}

function samples(findPackage: FindPackage, directory: string): Sample[] {
  const cusparse = (): PackageModule[] => modulesOf(getPackage(CUSPARSE, directory));
  return [
    ...readTable().map(({ name }) => ({ name, modules: () => modulesOf(findPackage(name)) })),
    { name: "PyTorch", modules: () => modulesOf(join(pythonWithFrameworks(directory), "lib/libtorch_cuda.so")) },
    { name: FAISS.name, modules: () => modulesOf(getPackage(FAISS, directory)) },
    { name: CUSPARSE.name, modules: cusparse },
    {
      name: "Its largest module",
      modules: () =>
        cusparse()
          .sort((a, b) => b.size - a.size)
          .slice(0, 1),
    },
  ];
}

/** Assembles for sm_86, or for the module's own target where it has newer instructions. It prints what `times` does. */
function ptxasCommand(text: string): Command {
  const ptxas = join(dirname(nvccOf(/^\.version 9/m.test(text) ? 13.2 : 12.9)), "ptxas");
  const assemble = (target: string): string => {
    const file = scratchFile(Buffer.from(text.replace(/^\.target .*/m, `.target ${target}`), "latin1"));
    return `"$0" -O3 -w -arch=${target} -o /dev/null '${file}'`;
  };
  // A refusal comes from the parser, and takes next to no time.
  const script = `{ ${assemble("sm_86")} 2>/dev/null || ${assemble(/^\.target (\w+)/m.exec(text)?.[1] ?? "")}; } && times`;
  // Bash counts milliseconds. Dash rounds down to hundredths, which would lose a twentieth of a small package's time.
  return ["bash", "-c", script, ptxas];
}

/** The CPU seconds of each command, run two at a time. */
async function timeEach(commands: readonly Command[]): Promise<number[]> {
  const seconds = new Map<Command, number>();
  await eachAtOnce(commands, 2, undefined, async (command) => {
    const times = [...(await mustRun(command)).stdout.matchAll(/(\d+)m([\d.]+)s/g)];
    seconds.set(
      command,
      times.reduce((sum, [, minutes, rest]) => sum + 60 * Number(minutes) + Number(rest), 0),
    );
  });
  return commands.map((command) => seconds.get(command) ?? NaN);
}

/** CPU seconds. ptxas would be run on each copy of a module; `ptxasOnce` counts just one. */
interface Row {
  readonly ours: number;
  readonly ptxas: number;
  readonly ptxasOnce: number;
}

export async function compare(sample: readonly SampledModule[]): Promise<Row & { inLlvm: number }> {
  const folder = scratchTree();
  sample.forEach(({ text, copies }, index) => {
    for (const copy of range(copies)) writeFileSync(join(folder, `${index}.${copy}.ptx`), text, "latin1");
  });
  const commands = sample.map(({ text }) => ptxasCommand(text));
  // A virtual machine's speed drifts twofold within seconds, so the two run side by side.
  const elapsed = startClock();
  const [{ inLlvm }, each] = await Promise.all([precompile([folder, "--jobs", "2"]), timeEach(commands)]);
  const ptxasOnce = each.reduce((sum, seconds) => sum + seconds, 0);
  const ptxas = each.reduce((sum, seconds, index) => sum + seconds * at(sample, index).copies, 0);
  return { ours: elapsed().cpu - ptxasOnce, inLlvm, ptxas, ptxasOnce };
}

export async function coldCompile(findPackage: FindPackage, directory: string): Promise<Figure[]> {
  console.log(tableHead("Package", "Kernels", "Ours, s", "In LLVM", "Over ptxas", "Without repeated modules"));
  const rows: Row[] = [];
  for (const { name, modules } of samples(findPackage, directory)) {
    const sample = sampleOf(modules(), SLOWEST[name]);
    const { ours, inLlvm, ptxas, ptxasOnce } = await compare(sample);
    const kernels = sample.reduce((sum, { text }) => sum + text.split(".entry").length - 1, 0);
    const ratios = [ours / ptxas, ours / ptxasOnce].map((ratio) => ratio.toFixed(2));
    console.log(tableRow(name, kernels, ours.toFixed(1), `${Math.round((100 * inLlvm) / ours)}%`, ...ratios));
    rows.push({ ours, ptxas, ptxasOnce });
  }
  const total = (column: keyof Row): number => rows.reduce((sum, row) => sum + row[column], 0);
  console.log(`In all, without repeated modules: ${(total("ours") / total("ptxasOnce")).toFixed(2)}`);
  return [
    { name: "CPU time over that of ptxas, in all", value: total("ours") / total("ptxas"), atMost: 1.25 },
    {
      name: "The same for the worst package",
      value: Math.max(...rows.map(({ ours, ptxas }) => ours / ptxas)),
      atMost: 2,
    },
  ];
}
