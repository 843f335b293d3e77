// How many workers this machine, or its container, has the cores and memory for.
import { readFileSync } from "node:fs";
import { availableParallelism, freemem } from "node:os";
import { dirname, join } from "node:path";

/** Node, libLLVM, a large module's text and a large kernel's machine code. */
const WORKER_BYTES = 1024 * 1024 * 1024;

/** A program launches its kernels one after another, so more guesses at once would mostly be wasted. */
const MOST_BACKGROUND_JOBS = 4;

export function defaultJobs(): number {
  return Math.max(1, Math.min(cores(), workersInMemory()));
}

/** How many may work ahead, on the cores that one miss leaves idle and in the memory that `defaultJobs` leaves. */
export function backgroundJobs(): number {
  return Math.max(0, Math.min(MOST_BACKGROUND_JOBS, cores() - 1, workersInMemory() - defaultJobs() - 1));
}

function cores(): number {
  return Math.min(availableParallelism(), Math.ceil(cpuQuota()));
}

function workersInMemory(): number {
  return Math.floor(Math.min(freemem(), process.constrainedMemory() || Infinity) / WORKER_BYTES);
}

/** The tightest quota, in cores, of this process's control group and those above it. */
export function cpuQuota(root = "/"): number {
  let quota = Infinity;
  for (const line of read(join(root, "proc/self/cgroup")).split("\n")) {
    const [, controllers, group] = /^\d+:([^:]*):(\/.*)$/.exec(line) ?? [];
    if (controllers === undefined || group === undefined) continue;
    if (controllers !== "" && !controllers.split(",").includes("cpu")) continue;
    for (let path = group; ; path = dirname(path)) {
      quota = Math.min(quota, quotaOf(join(root, "sys/fs/cgroup", controllers, path)));
      if (path === "/") break;
    }
  }
  return quota;
}

function quotaOf(group: string): number {
  const [time, period] = (
    read(join(group, "cpu.max")) || `${read(join(group, "cpu.cfs_quota_us"))} ${read(join(group, "cpu.cfs_period_us"))}`
  ).split(" ");
  const cores = Number(time) / Number(period);
  // No limit is written as "max" or -1.
  return cores > 0 ? cores : Infinity;
}

function read(path: string): string {
  try {
    return readFileSync(path, "utf8").trim();
  } catch {
    return "";
  }
}
