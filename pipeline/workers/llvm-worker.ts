// The program of an LLVM worker, which turns LLVM IR into code objects.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeBatch } from "../../amdgpu-backend/llvm/code-object.js";
import { CodeGenerator } from "../../amdgpu-backend/llvm/codegen.js";
import type { CompiledBatch } from "../../amdgpu-backend/llvm/interface.js";
import { link } from "../../amdgpu-backend/llvm/link.js";
import { BackendError } from "../../support/errors.js";
import type { LlvmRequest } from "./protocol.js";
import { serve } from "./serve.js";

serve(([scratchTag = "", libLlvm = "", lld = ""]) => {
  const generator = load(libLlvm);
  return ({ batch, target, irFile, cachedObject }: LlvmRequest): CompiledBatch => {
    const ir = generator.withDataLayout(batch.ir, target);
    if (irFile !== undefined) writeIr(irFile, ir);
    return describeBatch(batch, cachedObject ?? link(lld, generator.compile(ir, target), scratchTag));
  };
});

function load(libLlvm: string): CodeGenerator {
  try {
    return new CodeGenerator(libLlvm);
  } catch (error) {
    throw new BackendError(`cannot load ${libLlvm}: ${(error as Error).message}`);
  }
}

function writeIr(file: string, ir: Uint8Array): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, ir);
  } catch (error) {
    throw new BackendError(`cannot write IR to ${dirname(file)}: ${(error as Error).message}`);
  }
}
