import { type Module } from "../ptx-frontend/index.js";
import { toDiagnostic } from "../support/diagnostic.js";
import { KernelCompiler } from "./compile-kernel.js";
import { type KernelFailure, type KernelModule, LDS_OVERFLOW_SUFFIX, type LoweredBatch } from "./interface.js";
import type { Target } from "./targets.js";

/** For each target, an LLVM module of each kernel. A kernel that cannot be lowered fails alone. */
export function lowerBatch(module: Module, kernelNames: readonly string[], targets: readonly Target[]): LoweredBatch[] {
  const batches = targets.map(() => ({ modules: [] as KernelModule[], failures: [] as KernelFailure[] }));
  for (const name of kernelNames) {
    const overflowsLds = name.endsWith(LDS_OVERFLOW_SUFFIX);
    const kernel = module.symbols.get(overflowsLds ? name.slice(0, -LDS_OVERFLOW_SUFFIX.length) : name);
    if (kernel?.kind !== "function" || !kernel.isKernel) throw new Error(`the module has no kernel ${name}`);
    let compiler: KernelCompiler | undefined;
    batches.forEach(({ modules, failures }, index) => {
      try {
        modules.push((compiler ??= new KernelCompiler(kernel, overflowsLds)).compile(targets[index] as Target));
      } catch (error) {
        failures.push({ kernel: name, diagnostic: toDiagnostic(error) });
      }
    });
  }
  return batches;
}
