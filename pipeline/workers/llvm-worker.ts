// The program of an LLVM worker, which turns a kernel's LLVM IR into machine code.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { KERNEL_SYMBOL } from "../../amdgpu-backend/interface.js";
import { CodeGenerator } from "../../amdgpu-backend/llvm/codegen.js";
import type { Relocatable } from "../../amdgpu-backend/llvm/interface.js";
import { readRelocatable } from "../../amdgpu-backend/llvm/relocatable.js";
import { BackendError } from "../../support/errors.js";
import type { LlvmRequest } from "./protocol.js";
import { serve } from "./serve.js";

serve(([libLlvm = ""]) => {
  const generator = load(libLlvm);
  return ({ ir: bare, target, emit }: LlvmRequest): Relocatable => {
    const ir = generator.withDataLayout(bare, target);
    if (emit) writeIr(emit.file, String(ir).split(KERNEL_SYMBOL).join(emit.kernel));
    return readRelocatable(generator.compile(ir, target));
  };
});

function load(libLlvm: string): CodeGenerator {
  try {
    return new CodeGenerator(libLlvm);
  } catch (error) {
    throw new BackendError(`cannot load ${libLlvm}: ${(error as Error).message}`);
  }
}

function writeIr(file: string, ir: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, ir);
  } catch (error) {
    throw new BackendError(`cannot write IR to ${dirname(file)}: ${(error as Error).message}`);
  }
}
