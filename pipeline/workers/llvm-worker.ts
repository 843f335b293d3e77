// The program that turns LLVM IR into code objects.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ALIGNED_SUFFIX } from "../../amdgpu-backend/interface.js";
import { readCodeObject } from "../../amdgpu-backend/llvm/code-object.js";
import { CodeGenerator } from "../../amdgpu-backend/llvm/codegen.js";
import { link } from "../../amdgpu-backend/llvm/link.js";
import { BackendError } from "../../support/errors.js";
import { type CompiledBatch, type LlvmRequest } from "./protocol.js";
import { serve } from "./serve.js";

serve(([tag = "", libLlvm = "", lld = ""]) => {
  const generator = load(libLlvm);
  return ({ batch, target, irFile, known }: LlvmRequest): CompiledBatch => {
    const ir = generator.withDataLayout(batch.ir, target);
    if (irFile !== undefined) keepIr(irFile, ir);
    const object = known ?? link(lld, generator.compile(ir, target), tag);
    const { resources, ...patches } = readCodeObject(object);
    const kernels = batch.kernels.map((kernel) => {
      const used = resources.get(kernel.alignedWidth ? kernel.name + ALIGNED_SUFFIX : kernel.name);
      if (!used) throw new Error("the code object lacks the kernel");
      return { ...kernel, ...used };
    });
    return { object, ...patches, kernels, failures: batch.failures };
  };
});

function load(libLlvm: string): CodeGenerator {
  try {
    return new CodeGenerator(libLlvm);
  } catch (error) {
    throw new BackendError(`cannot load ${libLlvm}: ${(error as Error).message}`);
  }
}

function keepIr(file: string, ir: Uint8Array): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, ir);
  } catch (error) {
    throw new BackendError(`cannot write IR to ${dirname(file)}: ${(error as Error).message}`);
  }
}
