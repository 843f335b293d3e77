// Set-up starts before `npm ci` has run, so this folder imports no package. It writes only to standard error, which
// leaves standard output to the job.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A broken environment. The message says how to mend it. */
export class SetupError extends Error {}

export function say(message) {
  console.error(`setup: ${message}`);
}

/** Whether the command, run in the checkout, succeeded. */
export function succeeds([command, ...args], options = {}) {
  return spawnSync(command, args, { cwd: ROOT, stdio: ["inherit", 2, 2], ...options }).status === 0;
}

export function readJson(file) {
  return JSON.parse(readFileSync(join(ROOT, file), "utf8"));
}

/** `download` fills a directory of another name, so that an interrupted run is not taken for a whole one. */
export function downloadOnce(directory, download) {
  if (existsSync(directory)) return directory;
  const partial = `${directory}.partial`;
  rmSync(partial, { recursive: true, force: true });
  download(partial);
  renameSync(partial, directory);
  return directory;
}

/** Ends with the status that zluda_precompile gives a broken environment, and no stack trace. */
export async function setUp(steps) {
  try {
    await steps();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exit(2);
  }
}
