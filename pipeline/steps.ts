import { setImmediate } from "node:timers/promises";
import type { ScanOptions } from "./options.js";

const BREATH_MS = 20;

/** Runs steps in turn, reporting progress and letting signals and timers in. An abort ends it without an error. */
export async function eachStep<T>(
  type: "scan" | "read",
  items: readonly T[],
  { signal, onProgress }: ScanOptions,
  step: (item: T) => unknown,
): Promise<void> {
  let breathed = performance.now();
  for (const [index, item] of items.entries()) {
    if (performance.now() - breathed > BREATH_MS) {
      await setImmediate();
      breathed = performance.now();
    }
    if (signal?.aborted) return;
    await step(item);
    onProgress?.({ type, done: index + 1, total: items.length, fraction: (index + 1) / items.length });
  }
}
