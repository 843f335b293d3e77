// GCC's OpenMP and OpenACC offloading embeds a PTX string for each object and for each member of its device libraries
// that the program needs. Most have no kernel. At run time, libgomp links all those of one program or library.
import type { ByteRange } from "./byte-range.js";
import { checkUnpackedSize } from "./limits.js";

const OPENING = Buffer.from("// BEGIN PREAMBLE\n");

/** The string whose `.version` is at `mark`, if GCC wrote it. libgomp hands it to the driver as it is, up to its NUL. */
export function gccOffloadString(data: ByteRange, mark: number): ByteRange | undefined {
  const start = mark - OPENING.length;
  if (start < 0 || !data.peek(start, OPENING.length).equals(OPENING)) return undefined;
  const size = data.find(mark, (window) => window.indexOf(0)) - start;
  checkUnpackedSize("a PTX string", size);
  return data.slice(start, size, "a PTX string");
}
