import { setImmediate } from "node:timers/promises";
import type { ScanOptions } from "./options.js";

/** How long synchronous steps may keep the event loop waiting. */
const YIELD_AFTER_MS = 20;

/**
 * Runs `step` for each item in order, `width` at a time, and reports progress. It yields so that signals and timers
 * fire, and stops on an abort.
 */
export async function eachStep<T>(
  type: "scan" | "read",
  items: readonly T[],
  { signal, onProgress }: ScanOptions,
  step: (item: T) => unknown,
  width = 1,
): Promise<void> {
  let lastYield = performance.now();
  let done = 0;
  await eachAtOnce(items, width, signal, async (item) => {
    await step(item);
    onProgress?.({ type, done: ++done, total: items.length, fraction: done / items.length });
    if (performance.now() - lastYield <= YIELD_AFTER_MS) return;
    await setImmediate();
    lastYield = performance.now();
  });
}

/** The first error ends it. After an abort it starts no more, and drops the errors of what the abort cut short. */
export async function eachAtOnce<T>(
  items: readonly T[],
  width: number,
  signal: AbortSignal | undefined,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  const queue = items.values();
  const drain = async (): Promise<void> => {
    for (const item of queue) if (!signal?.aborted) await work(item);
  };
  try {
    await Promise.all(Array.from({ length: width }, drain));
  } catch (error) {
    if (!signal?.aborted) throw error;
  }
}
