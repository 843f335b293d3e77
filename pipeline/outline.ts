// Unpacks one module, for its manifest or its kernels' names.
import { describeModule } from "../amdgpu-backend/describe.js";
import { findFaults, validate } from "../amdgpu-backend/validate.js";
import type { Module, Program } from "../ptx-frontend/index.js";
import { InputError } from "../scanner/problem.js";
import { encodeModule, type LinkInput, type ModuleFiles } from "../store/manifest.js";
import { type Diagnostic, toDiagnostic } from "../support/diagnostic.js";
import type { DescribeRequest, ModuleLocator, PtxImage } from "./workers/protocol.js";
import { parseTexts, readTexts } from "./workers/read-module.js";

/** Bytes of PTX whose bodies take about as long to check as LLVM takes for one small kernel. */
const SMALL_MODULE = 128 << 10;

/** The manifest of a module, and its data files. Throws `InputError`. */
export function describe(
  { module: locator, scrutiny, compiler }: DescribeRequest,
  read = (each: ModuleLocator): Module | Program => parseTexts(readTexts(each)),
): ModuleFiles {
  const linkInputs = (kernels: readonly (readonly string[])[]): LinkInput[] =>
    locator.inputs.length === 1 ? [] : locator.inputs.map(({ key }, at) => ({ key, kernels: kernels[at] ?? [] }));
  try {
    const module = read(locator);
    const readsBodies = scrutiny === "strict" || (scrutiny === "small-bodies" && isSmall(module));
    const faults = readsBodies ? findFaults(module) : undefined;
    if (faults && scrutiny === "strict") validate(module, faults);
    const inputs = linkInputs("partKernels" in module ? module.partKernels : []);
    return encodeModule(compiler, describeModule(module, faults), inputs);
  } catch (error) {
    if (error instanceof InputError) throw error;
    const kernels = readTexts(locator).map(guessKernels);
    const unreadable = { error: toDiagnostic(error), kernels: [...new Set(kernels.flat())] };
    return encodeModule(compiler, unreadable, linkInputs(kernels));
  }
}

function isSmall({ functions }: Module): boolean {
  return functions.reduce((bytes, { span }) => bytes + (span ? span.end - span.start : 0), 0) <= SMALL_MODULE;
}

/** Throws `InputError`. The result is a copy, as strings cut from the PTX would keep all of it in memory. */
export function listKernels(input: PtxImage): { kernels: readonly string[]; error?: Diagnostic } {
  const texts = readTexts({ key: input.key, inputs: [input] });
  try {
    return structuredClone({ kernels: parseTexts(texts).kernels.map(({ name }) => name) });
  } catch (error) {
    return structuredClone({ error: toDiagnostic(error), kernels: texts.flatMap(guessKernels) });
  }
}

/** The names after `.entry`, so that a module which does not parse can still report its kernels as failed. */
function guessKernels(ptx: Buffer): string[] {
  const entries = ptx.toString("latin1").matchAll(/\/\/.*|\/\*[^]*?(?:\*\/|$)|\.entry\s+([\w$%]+)/g);
  const names = new Set<string>();
  for (const [, name] of entries) if (name) names.add(name);
  return [...names];
}
