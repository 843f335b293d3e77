// Waiting for things to happen in other processes.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

/** Polls until `condition` holds, and throws if it never does. */
export async function until(condition, seconds = 60) {
  for (const end = Date.now() + seconds * 1000; !condition(); await setTimeout(2)) {
    if (Date.now() > end) throw new Error(`never happened: ${condition}`);
  }
}

/** A zombie is not running. */
export function isRunning(pid) {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** The ids of a precompiler's workers, whose last argument is their parent's id. */
export function workersOf(parent) {
  const isWorker = (pid) => {
    try {
      const words = readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").filter(Boolean);
      return words.some((word) => word.endsWith("worker.js")) && words.at(-1) === String(parent);
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").map(Number).filter(Boolean).filter(isWorker);
}

/** What a promise rejects with. Throws if it resolves. */
export function rejection(promise) {
  return promise.then(
    () => Promise.reject(new Error("expected a rejection")),
    (error) => error,
  );
}
