// The program of a lowering worker, which turns PTX into LLVM IR. One feeds several LLVM workers.
import type { EncodedBatch } from "../../amdgpu-backend/llvm/interface.js";
import { lowerBatch } from "../../amdgpu-backend/lower-batch.js";
import type { Module } from "../../ptx-frontend/index.js";
import type { LoweringRequest } from "./protocol.js";
import { parseTexts, readTexts } from "./read-module.js";
import { serve } from "./serve.js";

/** Requests come module by module, so only the last one is kept. */
let last: { readonly key: string; readonly module: Module } | undefined;

function lower({ module, kernels, targets }: LoweringRequest): EncodedBatch[] {
  if (last?.key !== module.key) {
    last = undefined; // Lets the old text go before the new one is read.
    last = { key: module.key, module: parseTexts(readTexts(module)) };
  }
  return lowerBatch(last.module, kernels, targets).map((batch) => ({ ...batch, ir: Buffer.from(batch.ir) }));
}

serve(() => lower);
