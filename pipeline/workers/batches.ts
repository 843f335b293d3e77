// Cuts a module into units of work. The cut depends on the module alone, so that every run, with any number of
// workers or machines, writes the same files.
import { createHash } from "node:crypto";
import type { KernelSignature } from "../../amdgpu-backend/interface.js";

export type WeighedKernel = Pick<KernelSignature, "name" | "weight">;

/** Bytes of PTX: enough that linking is a small share of the time, and little enough to keep all cores busy. */
export const BATCH_WEIGHT = 256 * 1024;

export function weightOf(kernels: readonly WeighedKernel[]): number {
  return kernels.reduce((sum, kernel) => sum + kernel.weight, 0);
}

/** Large kernels are alone, and the others keep their order. */
export function cutIntoBatches(kernels: readonly WeighedKernel[]): WeighedKernel[][] {
  const batches = kernels.filter(({ weight }) => weight >= BATCH_WEIGHT).map((kernel) => [kernel]);
  const small = kernels.filter(({ weight }) => weight < BATCH_WEIGHT);
  for (let start = 0; start < small.length;) batches.push(small.slice(start, (start = endOfBatch(small, start))));
  return batches;
}

/**
 * Of the places that leave a batch at least half full, the names choose one. So when an update changes a kernel's weight,
 * the cuts soon fall where they did before, and the batches that follow need not be compiled again.
 */
function endOfBatch(kernels: readonly WeighedKernel[], start: number): number {
  let weight = 0;
  let best: { end: number; draw: string } | undefined;
  for (let end = start, kernel; (kernel = kernels[end]); end++) {
    weight += kernel.weight;
    if (weight > BATCH_WEIGHT) return best?.end ?? end;
    if (weight < BATCH_WEIGHT / 2) continue;
    const draw = createHash("sha256").update(kernel.name).digest("hex");
    if (!best || draw < best.draw) best = { end: end + 1, draw };
  }
  return kernels.length;
}

/** Work is ordered by this and not by exact weight, so that a worker mostly stays with the module it has read. */
export function weightClass(weight: number): number {
  return Math.max(0, Math.floor(Math.log2(weight / BATCH_WEIGHT)));
}
