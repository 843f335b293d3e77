// Unpacks one module in the main process, for its manifest or its kernels' names.
import { describeModule } from "../amdgpu-backend/describe.js";
import type { ModuleDescription } from "../amdgpu-backend/interface.js";
import { validateModule } from "../amdgpu-backend/validate.js";
import type { LinkedPart, UnreadableModule } from "../store/manifest.js";
import { type Diagnostic, PtxError, REPORT_IT } from "../support/diagnostic.js";
import type { Part } from "./units.js";
import { type ModuleLocator } from "./workers/protocol.js";
import { parseTexts, readTexts } from "./workers/read-module.js";

/** Throws `InputError`. */
export function describe(locator: ModuleLocator, strict = false): [ModuleDescription | UnreadableModule, LinkedPart[]] {
  const texts = readTexts(locator);
  const partsWith = (kernels: readonly (readonly string[])[]): LinkedPart[] =>
    texts.length === 1 ? [] : locator.parts.map(({ key }, at) => ({ key, kernels: kernels[at] ?? [] }));
  try {
    const module = parseTexts(texts);
    if (strict) validateModule(module);
    return [describeModule(module), partsWith("partKernels" in module ? module.partKernels : [])];
  } catch (error) {
    const kernels = texts.map(guessKernels);
    return [{ error: diagnose(error), kernels: [...new Set(kernels.flat())] }, partsWith(kernels)];
  }
}

/** Throws `InputError`. The result is a copy, as strings cut from the PTX would keep all of it in memory. */
export function listKernels(part: Part): { kernels: readonly string[]; error?: Diagnostic } {
  const texts = readTexts({ key: part.key, parts: [part] });
  try {
    return structuredClone({ kernels: parseTexts(texts).kernels.map(({ name }) => name) });
  } catch (error) {
    return structuredClone({ error: diagnose(error), kernels: texts.flatMap(guessKernels) });
  }
}

function diagnose(error: unknown): Diagnostic {
  if (error instanceof PtxError) return error.diagnostic;
  return { code: "internal-error", message: String(error), remedy: REPORT_IT };
}

/** So that a module which does not parse still counts its kernels as failed. */
function guessKernels(ptx: Buffer): string[] {
  const entries = ptx.toString("latin1").matchAll(/\/\/.*|\/\*[^]*?(?:\*\/|$)|\.entry\s+([\w$%]+)/g);
  const names = new Set<string>();
  for (const [, name] of entries) if (name) names.add(name);
  return [...names];
}
