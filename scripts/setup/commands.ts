// What every script shares. Set-up writes only to standard error, which leaves standard output to the job.
import { spawnSync, type SpawnSyncOptions } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout. This file runs from dist/scripts/setup/. */
export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

/** A program and its arguments. */
export type Command = readonly string[];

/** A broken environment. The message says how to mend it. */
export class SetupError extends Error {}

export function say(message: string): void {
  console.error(`setup: ${message}`);
}

/** Whether the command, run in the checkout, succeeded. */
export function succeeds([program = "", ...args]: Command, options: SpawnSyncOptions = {}): boolean {
  return spawnSync(program, args, { cwd: ROOT, stdio: ["inherit", 2, 2], ...options }).status === 0;
}

export const PACKAGE = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")) as {
  readonly name: string;
  readonly version: string;
  readonly bin: Readonly<Record<"zluda_precompile" | "zluda" | "cuda_check", string>>;
};

/** `download` fills a directory of another name, so that an interrupted run is not taken for a whole one. */
export function downloadOnce(directory: string, download: (target: string) => void): string {
  if (existsSync(directory)) return directory;
  const partial = `${directory}.partial`;
  rmSync(partial, { recursive: true, force: true });
  download(partial);
  renameSync(partial, directory);
  return directory;
}

/** Ends with the status that zluda_precompile gives a broken environment, and no stack trace. */
export async function setUp(steps: () => unknown): Promise<void> {
  try {
    await steps();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exit(2);
  }
}
