// How many workers this machine, or its container, has the cores and memory for.
import { readFileSync } from "node:fs";
import { availableParallelism, freemem } from "node:os";
import { dirname, join } from "node:path";

/** Node, libLLVM, a large module's text and a large kernel's machine code. */
const WORKER_BYTES = 1024 * 1024 * 1024;

export function defaultJobs(): number {
  const memory = Math.min(freemem(), process.constrainedMemory() || Infinity);
  return Math.max(1, Math.min(availableParallelism(), Math.ceil(cpuQuota()), Math.floor(memory / WORKER_BYTES)));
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
