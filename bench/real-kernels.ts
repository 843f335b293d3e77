// Real applications' kernels beside their native HIP builds, in the simulator. Both must give the same answers.
import { readFileSync } from "node:fs";
import { scratchFile } from "../scripts/scratch.js";
import { groupBy } from "../support/collections.js";
import { TARGET } from "./applications/trial.js";
import { tableHead, tableRow } from "./markdown.js";
import { type BaselineCase, baselineCases } from "./real-kernels/baselines.js";
import {
  type Build,
  combined,
  type Costs,
  countCosts,
  type Device,
  type KernelCosts,
  type Suite,
  totalOf,
} from "./real-kernels/costs.js";
import { ggmlSuite } from "./real-kernels/ggml.js";
import { textureFigures } from "./real-kernels/textures.js";
import { tritonSuite } from "./real-kernels/triton.js";
import { RELEASE } from "./release.js";
import type { Figure, FindPackage } from "./runs.js";

/** Of the root mean square. Attention sums in half precision, in an order that differs between the builds. */
const TOLERANCE = { attention: 1e-2, other: 1e-3 };
const COLUMNS = ["Instructions", "Vector cycles", "Waits", "Scratch, B", "In loops", "Flat", "Matrix", "Waves a SIMD"];

interface Run {
  readonly output: Float32Array;
  readonly kernels: readonly KernelCosts[];
}

async function run(build: Build, { target, multiprocessors }: Device, operation: string): Promise<Run> {
  const output = scratchFile("");
  const env = { ...build.env, ZLUDA_SIMULATE_MULTIPROCESSORS: multiprocessors?.toString() };
  const kernels = await countCosts(target, { command: [...build.command, output, ...operation.split(" ")], env });
  return { output: new Float32Array(Uint8Array.from(readFileSync(output)).buffer), kernels };
}

function assertAgree(operation: string, ours: Float32Array, native: Float32Array): void {
  const size = (values: Float32Array): number => Math.sqrt(values.reduce((sum, value) => sum + value * value, 0));
  const error = size(native.map((value, index) => value - (ours[index] ?? NaN))) / size(native);
  if (!(error <= TOLERANCE[operation.startsWith("attention") ? "attention" : "other"])) {
    throw new Error(`the two builds of ${operation} differ by ${error}`);
  }
}

/** Of a mangled name, the last of the identifiers that it starts with. */
function shortName(name: string): string {
  let [short, rest] = [name, name.replace(/^_Z[LN]?/, "")];
  for (let digits; (digits = /^\d+/.exec(rest)?.[0]);) {
    const end = digits.length + Number(digits);
    [short, rest] = [rest.slice(digits.length, end), rest.slice(end)];
  }
  return short;
}

function nameOf({ target, multiprocessors }: Device): string {
  return multiprocessors ? `${target} with ${multiprocessors} multiprocessors` : target;
}

function show(operation: string, build: string, kernel: KernelCosts): void {
  const { name, instructions, vectorCycles, waits, scratchBytes, scratchInLoops, flat, matrix, wavesPerSimd } = kernel;
  const counts = [instructions, vectorCycles, waits, scratchBytes, scratchInLoops, flat, matrix, wavesPerSimd];
  console.log(tableRow(operation, build, shortName(name), ...counts));
}

async function compare(suite: Suite, device: Device, operation: string): Promise<Figure[]> {
  const { target } = device;
  const builds = suite.buildsFor(target);
  const [ours, native] = await Promise.all([
    run(builds.ours, device, operation),
    run(builds.native, device, operation),
  ]);
  assertAgree(operation, ours.output, native.output);
  for (const [build, { kernels }] of Object.entries({ ours, native }))
    for (const each of kernels) show(operation, build, each);
  const ratio = (field: keyof Costs): number => totalOf(ours.kernels, field) / totalOf(native.kernels, field);
  const name = `${nameOf(device)}, ${suite.name}, ${operation}`;
  const scratch = {
    name: `${name}: scratch accesses in loops`,
    value: totalOf(ours.kernels, "scratchInLoops"),
    atMost: 0,
  };
  return [
    {
      name: `${name}: vector cycles, over native`,
      value: ratio("vectorCycles"),
      atMost: target === "gfx942" ? 1.5 : 1.25,
    },
    { name: `${name}: waits, over native`, value: ratio("waits"), atMost: 2 },
    ...(totalOf(native.kernels, "scratchInLoops") > 0 ? [] : [scratch]),
  ];
}

function compareWithBaseline({ name, ours, baseline, maySpill }: BaselineCase): Figure[] {
  for (const [build, launches] of Object.entries({ ours, [RELEASE]: baseline }))
    for (const each of groupBy(launches, (kernel) => kernel.name).values()) show(name, build, combined(each));
  const ratio = (field: keyof Costs): number => totalOf(ours, field) / totalOf(baseline, field);
  return [
    { name: `${TARGET}, ${name}: vector cycles, over ${RELEASE}`, value: ratio("vectorCycles"), atMost: 1.05 },
    { name: `${TARGET}, ${name}: waits, over ${RELEASE}`, value: ratio("waits"), atMost: 1.05 },
    {
      name: `${TARGET}, ${name}: scratch accesses in loops`,
      value: totalOf(ours, "scratchInLoops"),
      atMost: maySpill ? totalOf(baseline, "scratchInLoops") : 0,
    },
  ];
}

function showHeading(title: string): void {
  console.log(`\n${title}: counts and a model, not timings\n${tableHead("Case", "Build", "Kernel", ...COLUMNS)}`);
}

export async function realKernels(_: FindPackage, directory: string): Promise<Figure[]> {
  const figures = await textureFigures("gfx1100");
  for (const suite of [ggmlSuite(directory), tritonSuite()]) {
    for (const device of suite.devices) {
      showHeading(`${suite.name} on ${nameOf(device)}`);
      for (const operation of suite.cases) figures.push(...(await compare(suite, device, operation)));
    }
  }
  showHeading(`With no native build, on ${TARGET}`);
  return [...figures, ...(await baselineCases(directory)).flatMap(compareWithBaseline)];
}
