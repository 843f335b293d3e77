import { setImmediate } from "node:timers/promises";
import type { ScanOptions } from "./options.js";

/** How long synchronous steps may keep the event loop waiting. */
const YIELD_AFTER_MS = 20;

/** Runs `step` for each item and reports progress. It yields so that signals and timers fire, and stops on an abort. */
export async function eachStep<T>(
  type: "scan" | "read",
  items: readonly T[],
  { signal, onProgress }: ScanOptions,
  step: (item: T) => unknown,
): Promise<void> {
  let lastYield = performance.now();
  for (const [index, item] of items.entries()) {
    if (performance.now() - lastYield > YIELD_AFTER_MS) {
      await setImmediate();
      lastYield = performance.now();
    }
    if (signal?.aborted) return;
    await step(item);
    onProgress?.({ type, done: index + 1, total: items.length, fraction: (index + 1) / items.length });
  }
}
