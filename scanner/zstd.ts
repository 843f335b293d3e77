// Files of PTX that are compressed with Zstandard (RFC 8878), as Blender's are.
import { Decompress } from "fzstd";
import type { ByteRange } from "./byte-range.js";
import { checkUnpackedSize } from "./limits.js";
import { BadInput, damagedFile } from "./problem.js";
import { startsAsPtx } from "./ptx-text.js";

export const ZSTD_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
/** Small, since a few bytes can unpack to a whole block of 128 KiB. */
export const PIECE_BYTES = 1024;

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
  let size = 0;
  const decoder = new Decompress((block) => {
    blocks.push(block);
    checkUnpackedSize("the PTX text", (size += block.length));
  });
  for (let at = 0; at < range.size && size < enough; at += PIECE_BYTES) {
    decoder.push(range.peek(at, PIECE_BYTES), at + PIECE_BYTES >= range.size);
  }
  return Buffer.concat(blocks);
}
