import { type Module } from "../ptx-frontend/index.js";
import { toDiagnostic } from "../support/diagnostic.js";
import { buildNamed, KernelCompiler } from "./compile-kernel.js";
import type { KernelFailure, KernelModule, LoweredBatch } from "./interface.js";
import type { Target } from "./targets.js";

/** For each target, an LLVM module of each kernel. A kernel that cannot be lowered fails alone. */
export function lowerBatch(module: Module, kernelNames: readonly string[], targets: readonly Target[]): LoweredBatch[] {
  const batches = targets.map(() => ({ modules: [] as KernelModule[], failures: [] as KernelFailure[] }));
  for (const name of kernelNames) {
    const [kernel, variant] = buildNamed(module, name);
    let compiler: KernelCompiler | undefined;
    batches.forEach(({ modules, failures }, index) => {
      try {
        modules.push((compiler ??= new KernelCompiler(kernel, variant)).compile(targets[index] as Target));
      } catch (error) {
        failures.push({ kernel: name, diagnostic: toDiagnostic(error) });
      }
    });
  }
  return batches;
}
