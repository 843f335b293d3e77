// Runs commands and says what they cost. Linux only: it reads /proc.
import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Command } from "../scripts/setup/commands.js";

export type MeasureOptions = Pick<SpawnOptions, "cwd" | "env">;

/** In seconds. */
export interface Times {
  readonly wall: number;
  readonly cpu: number;
}

export interface Measurement extends Times {
  readonly status: number | null;
  readonly stdout: string;
  /** The peak resident size of the command's largest child. */
  readonly childMegabytes: number;
}

const TICKS_PER_SECOND = 100;

/** CPU seconds of the children that this process has waited for, and of theirs. */
export function childSeconds(): number {
  const [, afterName = ""] = readFileSync("/proc/self/stat", "utf8").split(") ");
  const [user, system] = afterName.split(" ").slice(13);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** Gives the times since this call. `cpu` counts all children, so it is right only while nothing else is measured. */
export function startClock(): () => Times {
  const [cpuBefore, started] = [childSeconds(), performance.now()];
  return () => ({ wall: (performance.now() - started) / 1000, cpu: childSeconds() - cpuBefore });
}

export async function measure([program = "", ...args]: Command, options: MeasureOptions = {}): Promise<Measurement> {
  const elapsed = startClock();
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "inherit"] });
  const chunks: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  let childMegabytes = 0;
  const watch = setInterval(() => (childMegabytes = Math.max(childMegabytes, ...childPeaks(child.pid))), 200);
  await once(child, "close").finally(() => clearInterval(watch));
  return { ...elapsed(), status: child.exitCode, stdout: Buffer.concat(chunks).toString(), childMegabytes };
}

export async function mustRun(command: Command, options?: MeasureOptions): Promise<Measurement> {
  const run = await measure(command, options);
  if (run.status !== 0) throw new Error(`${command.join(" ")} ended with status ${String(run.status)}`);
  return run;
}

/** The peak resident megabytes of each living child of `pid`. */
function childPeaks(pid = 0): number[] {
  const children = readIfPresent(`/proc/${pid}/task/${pid}/children`).split(" ").filter(Boolean);
  return children.map(
    (child) => Number(/VmHWM:\s*(\d+)/.exec(readIfPresent(`/proc/${child}/status`))?.[1] ?? 0) / 1000,
  );
}

function readIfPresent(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
