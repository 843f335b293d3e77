// HIP loads only shared objects, and LLVM's C API has no linker.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PtxError } from "../../ptx-frontend/diagnostic.js";
import { BackendError, REPORT_IT } from "./protocol.js";

const INPUT = "batch.o";
const ARGUMENTS = ["-shared", "--no-undefined", "--threads=1", "--color-diagnostics=never", INPUT, "-o", "-"];

/** Throws `PtxError` if lld refuses the object, and `BackendError` if lld cannot be run. */
export function link(lld: string, object: Uint8Array): Uint8Array {
  const { error, signal, status, stdout, stderr } = inScratchDirectory(object, (cwd) =>
    spawnSync(lld, ARGUMENTS, { cwd, maxBuffer: Infinity, windowsHide: true }),
  );
  if (error) throw new BackendError(`cannot run ${lld}: ${error.message}`);
  if (status === 0) return stdout;
  if (signal) throw new PtxError({ code: "compiler-crash", message: `lld ended with ${signal}`, remedy: REPORT_IT });
  const cause = /^\S*lld\S*: error: (.*)/m.exec(stderr.toString())?.[1];
  if (cause === undefined) throw new BackendError(`cannot run ${lld}: ${stderr.toString().trim()}`);
  throw new PtxError({ code: "link-error", message: `lld: ${cause}`, remedy: REPORT_IT });
}

function inScratchDirectory<T>(object: Uint8Array, use: (directory: string) => T): T {
  let directory: string | undefined;
  try {
    directory = mkdtempSync(join(tmpdir(), "zluda-link-"));
    writeFileSync(join(directory, INPUT), object);
    return use(directory);
  } catch (error) {
    const cause = (error as Error).message;
    throw new BackendError(`cannot write to ${tmpdir()} (${cause}); set TMPDIR to a directory with free space`);
  } finally {
    if (directory) rmSync(directory, { recursive: true, force: true });
  }
}
