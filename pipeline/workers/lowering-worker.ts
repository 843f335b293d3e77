// The program of a lowering worker, which reads PTX for its manifest and turns it into LLVM IR. One feeds several LLVM
// workers.
import { LRUCache } from "lru-cache";
import type { KernelModule } from "../../amdgpu-backend/interface.js";
import { lowerBatch } from "../../amdgpu-backend/lower-batch.js";
import type { Module } from "../../ptx-frontend/index.js";
import { sha256 } from "../../support/sha256.js";
import { describe } from "../outline.js";
import {
  type DescribeRequest,
  type HashedModule,
  type LoweringRequest,
  type ModuleLocator,
  NOT_HELD,
} from "./protocol.js";
import { parseTexts, readTexts } from "./read-module.js";
import { serve } from "./serve.js";

/** Of PTX. A larger module is held alone. */
const HELD_BYTES = 160 << 20;

const outlines = new LRUCache<string, Module>({ max: 256, maxSize: HELD_BYTES });

function outline(locator: ModuleLocator): Module {
  const held = outlines.get(locator.key);
  if (held) return held;
  const texts = readTexts(locator);
  const module = parseTexts(texts);
  const bytes = texts.reduce((sum, { length }) => sum + length, 0);
  outlines.set(locator.key, module, { size: Math.min(bytes, HELD_BYTES) });
  return module;
}

function withHash(module: KernelModule): HashedModule {
  return { ...module, irSha256: sha256(module.ir) };
}

serve(() => (request: DescribeRequest | LoweringRequest) => {
  const { module } = request;
  if (module.inputs.length === 0 && !outlines.has(module.key)) return NOT_HELD;
  if ("scrutiny" in request) return describe(request, outline);
  const batches = lowerBatch(outline(module), request.kernels, request.targets);
  return batches.map(({ modules, failures }) => ({ modules: modules.map(withHash), failures }));
});
