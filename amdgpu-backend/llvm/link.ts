// HIP loads only shared objects, and LLVM's C API has no linker.
import { spawnSync } from "node:child_process";
import { lstatSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PtxError } from "../../ptx-frontend/diagnostic.js";
import { BackendError, REPORT_IT } from "./protocol.js";

const INPUT = "batch.o";
const ARGUMENTS = ["-shared", "--no-undefined", "--threads=1", "--color-diagnostics=never", INPUT, "-o", "-"];

/** `tag` marks this worker's scratch files. Throws `PtxError` if lld refuses, and `BackendError` if it cannot run. */
export function link(lld: string, object: Uint8Array, tag: string): Uint8Array {
  const { error, signal, status, stdout, stderr } = inScratchDirectory(object, tag, (cwd) =>
    spawnSync(lld, ARGUMENTS, { cwd, maxBuffer: Infinity, windowsHide: true }),
  );
  if (error) throw new BackendError(`cannot run ${lld}: ${error.message}`);
  if (status === 0) return stdout;
  if (signal) throw new PtxError({ code: "compiler-crash", message: `lld ended with ${signal}`, remedy: REPORT_IT });
  const cause = /^\S*lld\S*: error: (.*)/m.exec(stderr.toString())?.[1];
  if (cause === undefined) throw new BackendError(`cannot run ${lld}: ${stderr.toString().trim()}`);
  throw new PtxError({ code: "link-error", message: `lld: ${cause}`, remedy: REPORT_IT });
}

/** For a worker that was killed, perhaps in the middle of a link. */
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

function inScratchDirectory<T>(object: Uint8Array, tag: string, use: (directory: string) => T): T {
  let directory: string | undefined;
  try {
    directory = mkdtempSync(join(tmpdir(), scratchPrefix(tag)));
    writeFileSync(join(directory, INPUT), object);
    return use(directory);
  } catch (error) {
    const cause = (error as Error).message;
    throw new BackendError(`cannot write to ${tmpdir()} (${cause}); set TMPDIR to a directory with free space`);
  } finally {
    if (directory) rmSync(directory, { recursive: true, force: true });
  }
}
