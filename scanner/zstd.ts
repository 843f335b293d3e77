// Files of PTX that are compressed with Zstandard (RFC 8878), as Blender's are.
import { Decompress } from "fzstd";
import type { ByteRange } from "./byte-range.js";
import { checkUnpackedSize } from "./limits.js";
import { BadInput, damagedFile } from "./problem.js";
import { startsAsPtx } from "./ptx-text.js";

export const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** Small, since a few bytes can unpack to a whole block of 128 KiB. */
export const PIECE_BYTES = 1024;

const LONGEST_MATCH_LOG = 25;

/** fzstd silently garbles a match from further back than 32 MiB, which a frame with a larger window may have by now. */
export function checkZstdWindow(frame: Buffer, unpackedBytes: number): void {
  if (unpackedBytes <= 2 ** LONGEST_MATCH_LOG) return;
  const [isOneSegment, windowLog] = [frame.readUInt8(4) & 0x20, 10 + (frame.readUInt8(5) >> 3)];
  if (!isOneSegment && windowLog <= LONGEST_MATCH_LOG) return;
  throw new BadInput(
    "limit-exceeded",
    "this Zstandard data has a window of over 32 MiB",
    "unpack a .zst file with zstd -d; for a fatbin, run without ulimit -v",
  );
}

export function isZstdPtx(range: ByteRange): boolean {
  return range.peek(0, ZSTD_MAGIC.length).equals(ZSTD_MAGIC) && startsAsPtx((size) => zstdHead(range, size));
}

export function unpackZstd(range: ByteRange): Buffer {
  try {
    return unpack(range, Infinity);
  } catch (error) {
    throw error instanceof BadInput ? error : damagedFile("the Zstandard data of this PTX is truncated or corrupt");
  }
}

export function zstdHead(range: ByteRange, size: number): Buffer {
  try {
    return unpack(range, size);
  } catch {
    return Buffer.alloc(0);
  }
}

/** It stops once it has `enough` bytes. */
function unpack(range: ByteRange, enough: number): Buffer {
  const blocks: Uint8Array[] = [];
  const header = Buffer.from(range.peek(0, 6));
  let size = 0;
  const decoder = new Decompress((block) => {
    blocks.push(block);
    checkUnpackedSize("the PTX text", (size += block.length));
    checkZstdWindow(header, size);
  });
  for (let at = 0; at < range.size && size < enough; at += PIECE_BYTES) {
    decoder.push(range.peek(at, PIECE_BYTES), at + PIECE_BYTES >= range.size);
  }
  return Buffer.concat(blocks);
}
