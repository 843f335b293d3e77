import { type Module } from "../ptx-frontend/index.js";
import { toDiagnostic } from "../support/diagnostic.js";
import { KernelCompiler } from "./compile-kernel.js";
import { type KernelFailure, LDS_OVERFLOW_SUFFIX, type LoweredBatch, type LoweredKernel } from "./interface.js";
import { GROUP_PLACEHOLDER } from "./lowering/abi/calls.js";
import { defineTable, Environment } from "./lowering/abi/environment.js";
import { type KernelDefinitions } from "./lowering/functions.js";
import type { Target } from "./targets.js";

/** Version 5, since HIP up to 6.2 does not know LLVM's default of 6. */
const PREAMBLE = `target triple = "amdgcn-amd-amdhsa"
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"amdhsa_code_object_version", i32 500}
`;

/** One LLVM module for each target. A kernel that cannot be lowered fails alone. */
export function lowerBatch(module: Module, kernelNames: readonly string[], targets: readonly Target[]): LoweredBatch[] {
  const batches = targets.map((target) => new LlvmModule(target));
  for (const name of kernelNames) {
    const overflowsLds = name.endsWith(LDS_OVERFLOW_SUFFIX);
    const kernel = module.symbols.get(overflowsLds ? name.slice(0, -LDS_OVERFLOW_SUFFIX.length) : name);
    if (kernel?.kind !== "function" || !kernel.isKernel) throw new Error(`the module has no kernel ${name}`);
    let compiler: KernelCompiler | undefined;
    for (const batch of batches) {
      try {
        batch.add((compiler ??= new KernelCompiler(kernel, overflowsLds)).compile(batch.target));
      } catch (error) {
        batch.failures.push({ kernel: name, diagnostic: toDiagnostic(error) });
      }
    }
  }
  return batches.map((batch) => batch.finish());
}

class LlvmModule {
  readonly failures: KernelFailure[] = [];
  private readonly kernels: LoweredKernel[] = [];
  private readonly definitions: string[] = [];
  /**
   * Callees are lowered for each kernel's float mode and shared layout. Where they come out the same, one copy serves.
   */
  private readonly calleeGroups = new Map<string, string>();
  private readonly environment = new Environment();

  constructor(readonly target: Target) {}

  add({ kernel, callees, description, environment }: KernelDefinitions): void {
    let suffix = this.calleeGroups.get(callees);
    if (suffix === undefined) {
      this.calleeGroups.set(callees, (suffix = `.${this.calleeGroups.size}`));
      this.definitions.push(callees.replaceAll(GROUP_PLACEHOLDER, suffix));
    }
    this.definitions.push(callees ? kernel.replaceAll(GROUP_PLACEHOLDER, suffix) : kernel);
    this.kernels.push(description);
    this.environment.include(environment);
  }

  finish(): LoweredBatch {
    const { entries, definitions } = this.environment;
    // Unlike `join`, this copies nothing yet.
    const ir = [defineTable(entries), ...definitions, ...this.definitions].reduce(
      (text, more) => `${text}\n${more}`,
      PREAMBLE,
    );
    return { ir, kernels: this.kernels, failures: this.failures };
  }
}
