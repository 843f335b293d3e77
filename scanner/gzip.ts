// gzip streams of PTX (RFC 1952). zlib's gunzip rejects whatever follows a stream, so to find where one ends among
// other data, we step over its header and inflate the raw data.
import { constants, inflateRawSync } from "node:zlib";
import type { ByteRange } from "./byte-range.js";
import { MAX_NAME_BYTES, MAX_UNPACKED_BYTES, tooLarge } from "./limits.js";
import { type BadInput, damagedFile } from "./problem.js";
import { startsAsPtx } from "./ptx-text.js";

export const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);
const FLAGS = { checksum: 0x02, extra: 0x04, name: 0x08, comment: 0x10, reserved: 0xe0 };
const FIXED_HEADER_BYTES = 10;
const TRAILER_BYTES = 8;
/** How much is read at first in search of a stream's end. */
const FIRST_GUESS_BYTES = 64 * 1024;
/** Deflate packs at most this many bytes into one. */
const BEST_RATIO = 1032;

export function isGzippedPtx(range: ByteRange): boolean {
  return startsAsPtx((size) => gzipHead(range, size));
}

/** The first unpacked bytes, or none if it is no gzip stream. */
export function gzipHead(range: ByteRange, size: number): Buffer {
  const start = headerSize(range);
  return start === undefined ? Buffer.alloc(0) : inflateHead(range.from(start), size);
}

/** The length of the stream at the start of `range`, which `isGzippedPtx` has accepted. */
export function gzipSize(range: ByteRange): number {
  const start = headerSize(range) ?? 0;
  for (let guess = FIRST_GUESS_BYTES; ; guess *= 4) {
    const packed = range.peek(start, guess);
    try {
      // With `info`, zlib also returns its engine, which knows how much it consumed. Node's types do not say so.
      const result: unknown = inflateRawSync(packed, { info: true, maxOutputLength: MAX_UNPACKED_BYTES });
      const size = start + (result as { engine: { bytesWritten: number } }).engine.bytesWritten + TRAILER_BYTES;
      return Math.min(size, range.size);
    } catch (error) {
      const wantsMore = codeOf(error) === "Z_BUF_ERROR" && packed.length === guess && guess < MAX_UNPACKED_BYTES;
      if (!wantsMore) throw gzipFault(error);
    }
  }
}

export function gzipFault(error: unknown): BadInput {
  if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") return tooLarge("gzipped PTX");
  return damagedFile(`gzipped PTX is truncated or corrupt: ${error instanceof Error ? error.message : "zlib failed"}`);
}

/** At least `size` unpacked bytes, or as many as come before the end or a fault. */
function inflateHead(deflated: ByteRange, size: number): Buffer {
  let head = Buffer.alloc(0);
  for (let count = Math.ceil(size / BEST_RATIO); head.length < size; count *= 2) {
    try {
      head = inflateRawSync(deflated.peek(0, count), { finishFlush: constants.Z_SYNC_FLUSH });
    } catch {
      break;
    }
    if (count >= Math.min(deflated.size, 2 * size)) break;
  }
  return head;
}

function headerSize(range: ByteRange): number | undefined {
  const header = range.peek(0, MAX_NAME_BYTES);
  if (header.length < FIXED_HEADER_BYTES + 2 || !header.subarray(0, 3).equals(GZIP_MAGIC)) return undefined;
  const flags = header.readUInt8(3);
  if (flags & FLAGS.reserved) return undefined;
  let size = FIXED_HEADER_BYTES;
  if (flags & FLAGS.extra) size += 2 + header.readUInt16LE(size);
  for (const text of [FLAGS.name, FLAGS.comment]) {
    if (flags & text) size = header.indexOf(0, size) + 1;
    if (size === 0) return undefined;
  }
  return size + (flags & FLAGS.checksum ? 2 : 0);
}

function codeOf(error: unknown): unknown {
  return error instanceof Error && "code" in error ? error.code : undefined;
}
