// docs/inputs.md states these limits; change both together.
import { BadInput } from "./problem.js";

const MIB = 1024 * 1024;

/** The most that is held in memory at once: a PTX module, a cubin, or a table. Just under V8's longest string. */
export const MAX_UNPACKED_BYTES = 500 * MIB;
export const MAX_ARCHIVE_DEPTH = 8;
/** How much is unpacked to learn whether packages hold kernels. */
export const MAX_PACKAGE_BYTES = 1024 * MIB;
/** How far into a PTX text its first directive is looked for. */
export const MAX_PREAMBLE_BYTES = MIB;
export const MAX_NAME_BYTES = 4096;

export function checkUnpackedSize(what: string, size: number): void {
  if (size > MAX_UNPACKED_BYTES) throw tooLarge(what);
}

export function tooLarge(what: string): BadInput {
  return new BadInput(
    "limit-exceeded",
    `${what} is larger than the limit of ${MAX_UNPACKED_BYTES / MIB} MiB`,
    "if the file is sound, build it from smaller source files; otherwise get a fresh copy",
  );
}
