// Links an object with lld, since HIP loads only shared objects and LLVM's C API has no linker.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PtxError, REPORT_IT } from "../../support/diagnostic.js";
import { BackendError } from "../../support/errors.js";
import { runProgram } from "./run-program.js";
import { inScratchDirectory } from "./scratch.js";

const FLAGS = ["-shared", "--no-undefined", "--threads=1", "--color-diagnostics=never", "--no-mmap-output-file"];

/** Throws `PtxError` if lld refuses, and `BackendError` if it cannot run. */
export function link(lld: string, object: Uint8Array, tag: string): Uint8Array {
  const { error, signal, stderr, linked } = inScratchDirectory(tag, (directory) => {
    const [input, output] = [join(directory, "batch.o"), join(directory, "batch.so")];
    writeFileSync(input, object);
    const exit = runProgram(lld, [...FLAGS, input, "-o", output], directory);
    // A full disk is no fault of the kernel's.
    const unwritten = /(?:failed to|cannot) (?:open|write).*: (.*)/.exec(exit.stderr)?.[1];
    if (unwritten !== undefined && exit.stderr.includes(output)) throw new Error(unwritten);
    // The message is stored, so it must not name the directory.
    const stderr = exit.stderr.replaceAll(input, "batch.o");
    return { ...exit, stderr, linked: exit.status === 0 ? readFileSync(output) : undefined };
  });
  if (linked) return linked;
  if (error) throw new BackendError(`cannot run ${lld}: ${error.message}`);
  if (signal) throw new PtxError({ code: "compiler-crash", message: `lld ended with ${signal}`, remedy: REPORT_IT });
  const cause = /^\S*lld\S*: error: (.*)/m.exec(stderr)?.[1];
  if (cause === undefined) throw new BackendError(`cannot run ${lld}: ${stderr.trim()}`);
  throw new PtxError({ code: "link-error", message: `lld: ${cause}`, remedy: REPORT_IT });
}
