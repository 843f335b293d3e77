// Unpacks an entry. Sizes come from the file, so each is checked before anything is allocated for it.
import { createRequire } from "node:module";
import type * as Lz4Native from "lz4-napi";
import type * as Lz4Wasm from "lz4-wasm-nodejs";
import { checkUnpackedSize } from "../scanner/limits.js";
import { BadInput, damagedFatbin } from "../scanner/problem.js";
import { checkZstdWindow } from "../scanner/zstd.js";
import { hasAddressSpaceLimit } from "../support/platform.js";
import type { Entry } from "./entry.js";

/** V8 reserves 10 GiB of addresses for WebAssembly. Under `ulimit -v`, a slower decoder in JavaScript stands in. */
const decompressZstd = await (hasAddressSpaceLimit() ? zstdInJavaScript() : zstdInWebAssembly());

const require = createRequire(import.meta.url);

/**
 * Both are lz4_flex, loaded when first needed.
 * The native build is the faster, but its Windows addon does not load under Wine 8, where we test.
 */
function decompressLz4(input: Buffer): Uint8Array {
  return process.platform === "win32"
    ? (require("lz4-wasm-nodejs") as typeof Lz4Wasm).decompress(input)
    : (require("lz4-napi") as typeof Lz4Native).uncompressSync(input);
}

const ZSTD_MAGIC = 0xfd2fb528;

type ZstdDecoder = (frame: Buffer, size: number) => Uint8Array;

async function zstdInWebAssembly(): Promise<ZstdDecoder> {
  const zstd = await import("@bokuweb/zstd-wasm");
  await zstd.init();
  return (frame, size) => zstd.decompress(frame, { defaultHeapSize: size });
}

/** Only its streaming form tells how many bytes came out, and can be stopped at too many. */
async function zstdInJavaScript(): Promise<ZstdDecoder> {
  const { Decompress } = await import("fzstd");
  return (frame, size) => {
    checkZstdWindow(frame, size);
    const bytes = new Uint8Array(size);
    let length = 0;
    new Decompress((chunk) => bytes.set(chunk, (length += chunk.length) - chunk.length)).push(frame, true);
    return bytes.subarray(0, length);
  };
}

/** The bytes as stored, without the padding of compressed ones. */
export function readStored(entry: Entry): Buffer {
  const { payload, compression, compressedSize, number } = entry;
  if (compression === "unknown") {
    throw new BadInput(
      "unsupported-compression",
      `entry ${number} is compressed with neither LZ4 nor Zstandard`,
      "use a build made with CUDA 11 to 13, or with nvcc's --no-compress",
    );
  }
  checkUnpackedSize(`entry ${number}, unpacked,`, entry.size);
  if (compression === "none") return payload.read(0, payload.size, `entry ${number}`);
  if (compressedSize === 0 || compressedSize > payload.size) {
    throw damagedFatbin(`entry ${number} claims ${compressedSize} compressed bytes in a payload of ${payload.size}`);
  }
  return payload.read(0, compressedSize, `entry ${number}`);
}

export function unpack(entry: Entry, stored = readStored(entry)): Buffer {
  if (entry.compression === "none") return stored;
  const [method, decode] = entry.compression === "lz4" ? ["LZ4", decodeLz4] : ["Zstandard", decodeZstd];
  let bytes: Buffer | undefined;
  try {
    bytes = decode(stored, entry.size);
  } catch (error) {
    // The decoders' own messages say nothing that a user could act on.
    if (error instanceof BadInput) throw error;
  }
  if (bytes?.length === entry.size) return bytes;
  throw damagedFatbin(`the ${method} data of entry ${entry.number} does not unpack to the ${entry.size} bytes stated`);
}

/** The entry holds one raw block; the library wants the unpacked size in front of it. */
function decodeLz4(block: Buffer, size: number): Buffer {
  const prefix = Buffer.alloc(4);
  prefix.writeUInt32LE(size);
  return asBuffer(decompressLz4(Buffer.concat([prefix, block])));
}

/** The library allocates whatever the frame's own header states, so that must agree with the checked size. */
function decodeZstd(frame: Buffer, size: number): Buffer | undefined {
  if (frame.readUInt32LE(0) !== ZSTD_MAGIC || (statedContentSize(frame) ?? size) !== size) return undefined;
  return asBuffer(decompressZstd(frame, size));
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** RFC 8878, "Frame Header". */
function statedContentSize(frame: Buffer): number | undefined {
  const descriptor = frame.readUInt8(4);
  const singleSegment = (descriptor & 0x20) !== 0;
  const dictionaryIdBytes = (1 << (descriptor & 3)) >> 1;
  const at = 5 + (singleSegment ? 0 : 1) + dictionaryIdBytes;
  switch (descriptor >> 6) {
    case 0:
      return singleSegment ? frame.readUInt8(at) : undefined;
    case 1:
      return frame.readUInt16LE(at) + 256;
    case 2:
      return frame.readUInt32LE(at);
    default:
      return Number(frame.readBigUInt64LE(at));
  }
}
