// Cuts a module's kernels into batches, each of which becomes one code object for each target. The cut depends on the
// module alone, so that every run, with any number of workers or machines, writes the same files.
import { VARIANTS } from "../../amdgpu-backend/interface.js";
import type { WeightedKernel } from "../../store/manifest.js";
import { sha256 } from "../../support/sha256.js";

/** Bytes of PTX: enough that a store has few files, and little enough that an update leaves most of them alone. */
export const BATCH_WEIGHT = 256 * 1024;

export type Named = Pick<WeightedKernel, "name">;

export function weightOf(kernels: readonly WeightedKernel[]): number {
  return kernels.reduce((sum, kernel) => sum + kernel.weight, 0);
}

/** Every build of these kernels that a launch may ask for. */
export function buildsOf<Kernel extends Named>(kernels: readonly Kernel[]): Kernel[] {
  return kernels.flatMap((kernel) => VARIANTS.map((suffix) => ({ ...kernel, name: kernel.name + suffix })));
}

/** A large kernel gets a batch of its own, and the others keep their order. */
export function cutIntoBatches(kernels: readonly WeightedKernel[]): WeightedKernel[][] {
  const batches = kernels.filter(({ weight }) => weight >= BATCH_WEIGHT).map((kernel) => [kernel]);
  const small = kernels.filter(({ weight }) => weight < BATCH_WEIGHT);
  for (let start = 0; start < small.length;) batches.push(small.slice(start, (start = endOfBatch(small, start))));
  return batches;
}

/**
 * Content-defined chunking: of the kernels that would leave the batch at least half full, it ends after the one whose
 * name has the least hash. When an update changes a kernel's weight, later cuts soon fall where they did before, and
 * those batches need not be compiled again.
 */
function endOfBatch(kernels: readonly WeightedKernel[], start: number): number {
  let weight = 0;
  let best: { end: number; hash: string } | undefined;
  for (let end = start, kernel; (kernel = kernels[end]); end++) {
    weight += kernel.weight;
    if (weight > BATCH_WEIGHT) return best?.end ?? end;
    if (weight < BATCH_WEIGHT / 2) continue;
    const hash = sha256(kernel.name);
    if (!best || hash < best.hash) best = { end: end + 1, hash };
  }
  return kernels.length;
}
