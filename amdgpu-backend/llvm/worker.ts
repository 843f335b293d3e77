// The program that the pool starts.
import type { Module } from "../../ptx-frontend/index.js";
import { lowerBatch } from "../lower-batch.js";
import { parseTexts, readTexts } from "./read-module.js";
import { serve } from "./serve.js";

/** Requests come module by module, so only the last one is kept. */
let last: { readonly key: string; readonly module: Module } | undefined;

serve(({ module, kernels, targets }) => {
  if (last?.key !== module.key) {
    last = undefined; // Lets the old text go before the new one is read.
    last = { key: module.key, module: parseTexts(readTexts(module)) };
  }
  return lowerBatch(last.module, kernels, targets);
});
