// The temporary directory for one run of lld. `tag` identifies the worker, so that what it leaves can be found.
import { lstatSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BackendError } from "../../support/errors.js";

/** Cleans up after a worker that has ended, perhaps in the middle of a link. */
export function removeScratch(tag: string): void {
  try {
    for (const name of readdirSync(tmpdir()).filter((each) => each.startsWith(scratchPrefix(tag)))) {
      const path = join(tmpdir(), name);
      if (lstatSync(path).uid === (process.geteuid?.() ?? 0)) rmSync(path, { recursive: true, force: true });
    }
  } catch {
    // A leftover is no reason to stop.
  }
}

function scratchPrefix(tag: string): string {
  return `zluda-link-${tag}-`;
}

export function inScratchDirectory<T>(tag: string, use: (directory: string) => T): T {
  let directory: string | undefined;
  try {
    directory = mkdtempSync(join(tmpdir(), scratchPrefix(tag)));
    return use(directory);
  } catch (error) {
    const cause = (error as Error).message;
    throw new BackendError(`cannot write to ${tmpdir()} (${cause}); set TMPDIR to a directory with free space`);
  } finally {
    if (directory) rmSync(directory, { recursive: true, force: true });
  }
}
