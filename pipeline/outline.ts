// Unpacks one module in the main process, for its manifest or its kernels' names.
import { describeModule } from "../amdgpu-backend/describe.js";
import type { ModuleDescription } from "../amdgpu-backend/interface.js";
import { validateModule } from "../amdgpu-backend/validate.js";
import type { LinkInput, UnreadableModule } from "../store/manifest.js";
import { type Diagnostic, toDiagnostic } from "../support/diagnostic.js";
import type { ModuleLocator, PtxImage } from "./workers/protocol.js";
import { parseTexts, readTexts } from "./workers/read-module.js";

/** What the manifest says of a module. With `strict`, every function is checked. Throws `InputError`. */
export function describe(locator: ModuleLocator, strict = false): [ModuleDescription | UnreadableModule, LinkInput[]] {
  const texts = readTexts(locator);
  const linkInputs = (kernels: readonly (readonly string[])[]): LinkInput[] =>
    texts.length === 1 ? [] : locator.inputs.map(({ key }, at) => ({ key, kernels: kernels[at] ?? [] }));
  try {
    const module = parseTexts(texts);
    if (strict) validateModule(module);
    return [describeModule(module), linkInputs("partKernels" in module ? module.partKernels : [])];
  } catch (error) {
    const kernels = texts.map(guessKernels);
    return [{ error: toDiagnostic(error), kernels: [...new Set(kernels.flat())] }, linkInputs(kernels)];
  }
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
