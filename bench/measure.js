// Runs commands and says what they cost. Linux only: it reads /proc.
import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readJson, ROOT } from "../dist/scripts/setup/commands.js";

const TICKS_PER_SECOND = 100;

export const PRECOMPILER = [process.execPath, join(ROOT, readJson("package.json").bin.zluda_precompile)];

/** CPU seconds of the children that this process has waited for, and of theirs. */
export function childSeconds() {
  const fields = readFileSync("/proc/self/stat", "utf8").split(") ")[1].split(" ");
  return (Number(fields[13]) + Number(fields[14])) / TICKS_PER_SECOND;
}

/** The peak resident megabytes of each living child of `pid`. */
function childPeaks(pid) {
  const read = (path) => {
    try {
      return readFileSync(path, "utf8");
    } catch {
      return "";
    }
  };
  const children = read(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean);
  return children.map((child) => Number(/VmHWM:\s*(\d+)/.exec(read(`/proc/${child}/status`))?.[1] ?? 0) / 1000);
}

/** `cpu` counts all children, so it is right only while nothing else is being measured. */
export async function measure([command, ...args], options = {}) {
  const [cpuBefore, started] = [childSeconds(), performance.now()];
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"], ...options });
  const chunks = [];
  child.stdout.on("data", (chunk) => chunks.push(chunk));
  let childMegabytes = 0;
  const watch = setInterval(() => (childMegabytes = Math.max(childMegabytes, ...childPeaks(child.pid))), 200);
  const status = await new Promise((resolve, reject) => child.on("error", reject).on("close", resolve));
  clearInterval(watch);
  const wall = (performance.now() - started) / 1000;
  return { status, stdout: Buffer.concat(chunks).toString(), wall, cpu: childSeconds() - cpuBefore, childMegabytes };
}
