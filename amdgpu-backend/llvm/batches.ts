// Cuts a module into units of work. The cut depends on the module alone, so that every run, with any number of
// workers or machines, writes the same files.
import type { KernelSignature } from "../interface.js";

export type WeighedKernel = Pick<KernelSignature, "name" | "weight">;

/** Bytes of PTX: enough that linking is a small share of the time, and little enough to keep all cores busy. */
export const BATCH_WEIGHT = 256 * 1024;

export function weightOf(kernels: readonly WeighedKernel[]): number {
  return kernels.reduce((sum, kernel) => sum + kernel.weight, 0);
}

export function cutIntoBatches(kernels: readonly WeighedKernel[]): WeighedKernel[][] {
  const batches: WeighedKernel[][] = [];
  let open: WeighedKernel[] | undefined;
  let room = 0;
  for (const kernel of kernels) {
    if (kernel.weight >= BATCH_WEIGHT) {
      batches.push([kernel]);
      continue;
    }
    if (!open || kernel.weight > room) {
      batches.push((open = []));
      room = BATCH_WEIGHT;
    }
    open.push(kernel);
    room -= kernel.weight;
  }
  return batches;
}

/** Work is ordered by this and not by exact weight, so that a worker mostly stays with the module it has read. */
export function weightClass(weight: number): number {
  return Math.max(0, Math.floor(Math.log2(weight / BATCH_WEIGHT)));
}
