// Runs commands and says what they cost. Linux only: it reads /proc.
import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Command } from "../scripts/setup/commands.js";
import { at } from "../support/collections.js";

export interface MeasureOptions extends Pick<SpawnOptions, "cwd" | "env"> {
  /** Its standard error is shown only if it fails. */
  readonly isQuiet?: boolean;
}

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
function childSeconds(): number {
  const [, afterName = ""] = readFileSync("/proc/self/stat", "utf8").split(") ");
  const [user, system] = afterName.split(" ").slice(13);
  return (Number(user) + Number(system)) / TICKS_PER_SECOND;
}

/** CPU seconds of all that has run on this machine, since the resident compiler is no child of its program. */
export function machineSeconds(): number {
  const [, user, nice, system] = readFileSync("/proc/stat", "utf8").split(/\s+/, 4);
  return (Number(user) + Number(nice) + Number(system)) / TICKS_PER_SECOND;
}

export function median(values: readonly number[]): number {
  return at(
    values.toSorted((a, b) => a - b),
    values.length >> 1,
  );
}

/** Gives the times since this call. `cpu` counts all children, so it is right only while nothing else is measured. */
export function startClock(): () => Times {
  const [cpuBefore, started] = [childSeconds(), performance.now()];
  return () => ({ wall: (performance.now() - started) / 1000, cpu: childSeconds() - cpuBefore });
}

export async function measure([program = "", ...args]: Command, options: MeasureOptions = {}): Promise<Measurement> {
  const elapsed = startClock();
  const child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
  const errors: Buffer[] = [];
  child.stderr.on("data", (chunk: Buffer) => (options.isQuiet ? errors.push(chunk) : process.stderr.write(chunk)));
  const chunks: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  let childMegabytes = 0;
  const watch = setInterval(() => (childMegabytes = Math.max(childMegabytes, ...childPeaks(child.pid))), 200);
  await once(child, "close").finally(() => clearInterval(watch));
  if (child.exitCode !== 0) process.stderr.write(Buffer.concat(errors));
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
