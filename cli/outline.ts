// Unpacks one module in the main process, for its manifest or its kernels' names.
import { describeModule } from "../amdgpu-backend/describe.js";
import type { ModuleDescription } from "../amdgpu-backend/interface.js";
import { REPORT_IT } from "../amdgpu-backend/llvm/protocol.js";
import { readModule } from "../amdgpu-backend/llvm/read-module.js";
import { type Diagnostic, PtxError } from "../ptx-frontend/diagnostic.js";
import { parseModule } from "../ptx-frontend/index.js";
import type { UnreadableModule } from "../store/manifest.js";
import type { FoundModule } from "./inventory.js";

/** Throws `InputError`. */
export function describe(module: FoundModule): ModuleDescription | UnreadableModule {
  return outline(module, describeModule);
}

/** Throws `InputError`. The result is a copy, as strings cut from the PTX would keep all of it in memory. */
export function listKernels(module: FoundModule): { kernels: readonly string[]; error?: Diagnostic } {
  return structuredClone(outline(module, ({ kernels }) => ({ kernels: kernels.map(({ name }) => name) })));
}

function outline<T>(
  { key, occurrences }: FoundModule,
  use: (module: ReturnType<typeof parseModule>) => T,
): T | UnreadableModule {
  const ptx = readModule({ key, image: occurrences[0].image });
  try {
    return use(parseModule(ptx));
  } catch (error) {
    const fault = { code: "internal-error", message: String(error), remedy: REPORT_IT };
    return { error: error instanceof PtxError ? error.diagnostic : fault, kernels: guessKernels(ptx) };
  }
}

/** So that a module which does not parse still counts its kernels as failed. */
function guessKernels(ptx: Buffer): string[] {
  const entries = ptx.toString("latin1").matchAll(/\/\/.*|\/\*[^]*?(?:\*\/|$)|\.entry\s+([\w$%]+)/g);
  const names = new Set<string>();
  for (const [, name] of entries) if (name) names.add(name);
  return [...names];
}
