// A batch's way through the workers to one code object for each target. Whatever goes wrong costs only its own kernel.
import { describeBatch } from "../../amdgpu-backend/llvm/code-object.js";
import type { BatchContents, CompiledBatch, Relocatable } from "../../amdgpu-backend/llvm/interface.js";
import { link } from "../../amdgpu-backend/llvm/link.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { WeightedKernel } from "../../store/manifest.js";
import { at } from "../../support/collections.js";
import type { Diagnostic } from "../../support/diagnostic.js";
import { sha256 } from "../../support/sha256.js";
import type { HashedBatch, HashedModule } from "./protocol.js";

type Kernels = readonly WeightedKernel[];

/** Finds a code object that was made earlier from the same IR, so that LLVM need not run. */
export type ObjectCacheLookup = (batch: BatchContents, target: Target, irSha256: string) => Uint8Array | undefined;

/** For one module. A diagnostic from `lower` means that its worker failed, and the kernel at fault is not known. */
export interface Stages {
  lower(kernels: Kernels, targets: readonly Target[]): Promise<readonly HashedBatch[] | Diagnostic>;
  generate(module: HashedModule, target: Target): Promise<Relocatable | Diagnostic>;
  readonly findObject?: ObjectCacheLookup;
}

export async function compileBatch(
  stages: Stages,
  kernels: Kernels,
  targets: readonly Target[],
): Promise<CompiledBatch[]> {
  const together = await stages.lower(kernels, targets);
  const compileFor = async (target: Target, index: number): Promise<CompiledBatch> => {
    if (!("code" in together)) return finish(stages, at(together, index), target);
    const isAlone = kernels.length === 1 && targets.length === 1;
    return finish(
      stages,
      isAlone ? failed(at(kernels, 0), together) : await lowerEach(stages, kernels, target),
      target,
    );
  };
  return Promise.all(targets.map(compileFor));
}

function failed({ name }: WeightedKernel, diagnostic: Diagnostic): HashedBatch {
  return { modules: [], failures: [{ kernel: name, diagnostic }] };
}

async function lowerEach(stages: Stages, kernels: Kernels, target: Target): Promise<HashedBatch> {
  const batches: HashedBatch[] = [];
  for (const kernel of kernels) {
    const answer = await stages.lower([kernel], [target]);
    batches.push("code" in answer ? failed(kernel, answer) : at(answer, 0));
  }
  return { modules: batches.flatMap(({ modules }) => modules), failures: batches.flatMap(({ failures }) => failures) };
}

async function finish(stages: Stages, batch: HashedBatch, target: Target): Promise<CompiledBatch> {
  const stored = batch.modules.length > 0 && stages.findObject?.(contentsOf(batch), target, hashOf(batch));
  if (stored) return described(batch, stored);

  const objects = await Promise.all(batch.modules.map((module) => stages.generate(module, target)));
  const failures = [...batch.failures];
  const modules = batch.modules.flatMap((module, index) => {
    const object = at(objects, index);
    if (!("code" in object)) return { ...module, name: module.kernel.name, object };
    failures.push({ kernel: module.kernel.name, diagnostic: object });
    return [];
  });
  const [first, ...rest] = modules;
  return first ? described({ modules, failures }, link([first, ...rest])) : { kernels: [], failures };
}

function described(batch: HashedBatch, object: Uint8Array): CompiledBatch {
  return { ...describeBatch(contentsOf(batch), object), irSha256: hashOf(batch) };
}

function contentsOf({ modules, failures }: HashedBatch): BatchContents {
  return { kernels: modules.map(({ kernel }) => kernel), failures };
}

/** Of all that decides the code object. */
function hashOf({ modules }: HashedBatch): string {
  return sha256(
    JSON.stringify(modules.map(({ kernel, irSha256, environment }) => [kernel.name, irSha256, environment])),
  );
}
