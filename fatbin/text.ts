// PTX as people and tools save it, made into the one form that is hashed and parsed.
import { gunzipSync } from "node:zlib";
import type { ByteRange } from "../scanner/byte-range.js";
import { gzipFault } from "../scanner/gzip.js";
import type { Image } from "../scanner/index.js";
import { checkUnpackedSize, MAX_UNPACKED_BYTES } from "../scanner/limits.js";
import { BadInput } from "../scanner/problem.js";
import { unpackZstd } from "../scanner/zstd.js";
import { toUtf8 } from "../support/text.js";

const BYTE_ORDER_MARK = Buffer.from("\ufeff");
const [CR, LF] = [0x0d, 0x0a];

/** PTX that is not in a fatbin, as UTF-8. */
export function readLooseText(range: ByteRange, kind: Image["kind"]): Buffer {
  const stored = kind === "zstd-ptx" ? unpackZstd(range) : range.read(0, range.size, "the PTX text");
  const bytes = toUtf8(kind === "gzipped-ptx" ? gunzip(stored) : stored);
  checkUnpackedSize("the PTX text", bytes.length);
  const text = upToNul(bytes);
  // Text ends at a NUL, so any kernels after it would silently be lost.
  if (bytes.subarray(text.length).some((byte) => byte > 0x20)) {
    const remedy = "if it is UTF-16 with no byte-order mark, save it as UTF-8; otherwise get a fresh copy";
    throw new BadInput("damaged-file", `the PTX text goes on after a NUL at byte ${text.length}`, remedy);
  }
  return text;
}

export function upToNul(bytes: Buffer): Buffer {
  const end = bytes.indexOf(0);
  return end < 0 ? bytes : bytes.subarray(0, end);
}

/**
 * Drops a byte-order mark and each CR before LF, in place.
 * Keys are hashed from the result, so this is store format.
 */
export function normalize(text: Buffer): Buffer {
  const bytes = text.subarray(0, 3).equals(BYTE_ORDER_MARK) ? text.subarray(3) : text;
  let length = bytes.indexOf(CR);
  if (length < 0) return bytes;
  for (let at = length; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte !== CR || bytes[at + 1] !== LF) bytes[length++] = byte;
  }
  return bytes.subarray(0, length);
}

/** The text without the comments and blanks at its ends. The shim has the same rule in store/image.c. */
export function bodyOf(text: Buffer): Buffer {
  let [start, end] = [-1, 0];
  const tokens = /\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)|("[^"\n]*"?|\/|[^\0- "/]+)/g;
  for (const { 1: token, index } of text.toString("latin1").matchAll(tokens)) {
    if (!token) continue;
    if (start < 0) start = index;
    end = index + token.length;
  }
  return text.subarray(Math.max(start, 0), end);
}

function gunzip(stream: Buffer): Buffer {
  try {
    return gunzipSync(stream, { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    throw gzipFault(error);
  }
}
