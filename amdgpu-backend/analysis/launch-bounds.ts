import type { PtxFunction } from "../../ptx-frontend/index.js";
import type { Extent } from "../interface.js";

const MAX_THREADS = 1024;

export function declaredExtent(kernel: PtxFunction, directive: string): Extent | undefined {
  const numbers = kernel.directives.get(directive);
  return numbers && [numbers[0] ?? 1, numbers[1] ?? 1, numbers[2] ?? 1];
}

/** The largest block that the kernel must run in. The smaller it is, the more registers LLVM may use. */
export function maxThreads(kernel: PtxFunction): number {
  const [x, y, z] = declaredExtent(kernel, "reqntid") ?? declaredExtent(kernel, "maxntid") ?? [MAX_THREADS, 1, 1];
  return Math.min(x * y * z, MAX_THREADS);
}
