import type { PtxFunction } from "../../ptx-frontend/index.js";
import type { Extent } from "../interface.js";
import type { CallGraph } from "./call-graph.js";

const MAX_THREADS = 1024;

export function declaredExtent(kernel: PtxFunction, directive: string): Extent | undefined {
  const numbers = kernel.directives.get(directive);
  return numbers && [numbers[0] ?? 1, numbers[1] ?? 1, numbers[2] ?? 1];
}

/** The largest block that the kernel must run in. The smaller it is, the more registers LLVM may use. */
export function maxThreads(kernel: PtxFunction, hasHalfWaves = false): number {
  const [x, y, z] = declaredExtent(kernel, "reqntid") ?? declaredExtent(kernel, "maxntid") ?? [MAX_THREADS, 1, 1];
  return Math.min(x * y * z, hasHalfWaves ? MAX_THREADS / 2 : MAX_THREADS);
}

/** Half waves halve the largest block, which a kernel cannot bear if it requires a larger one. */
export function fitsHalfWaves(kernel: PtxFunction): boolean {
  return !kernel.directives.has("reqntid") || maxThreads(kernel) <= MAX_THREADS / 2;
}

/** Whether it asks which row of its block it is in. This errs on the side of yes, as where a comment names the register. */
export function readsRow({ bodies }: CallGraph): boolean {
  return [...bodies.keys()].some(({ module, span }) =>
    /%tid(?!\.x\b)/.test(module.source.text.slice(span?.start, span?.end)),
  );
}
