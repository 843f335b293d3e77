// Zip files, which wheels, jars and conda's packages are. They are read from the directory at their end, so a program
// may come before them.
import { createInflateRaw } from "node:zlib";
import type { ByteRange } from "../byte-range.js";
import { BadInput, orFault } from "../problem.js";
import { ByteStream, type PackedFile } from "./byte-stream.js";

/** PKWARE's APPNOTE, section 4.3.16. */
const END = { magic: "PK\x05\x06", bytes: 22, mostComment: 0xffff };
/** The end record of Zip64 and its locator, which come just before the ordinary one. */
const WIDE_END = { magic: "PK\x06\x06", bytes: 56 + 20 };
const [STORED, DEFLATED] = [0, 8];

export function endsAsZip(tail: Buffer): boolean {
  const at = tail.lastIndexOf(END.magic);
  return at >= 0 && at + END.bytes <= tail.length && at + END.bytes + tail.readUInt16LE(at + 20) === tail.length;
}

export async function* zipMembers(file: ByteRange): AsyncGenerator<PackedFile> {
  const { fromRandomAccessReaderPromise, RandomAccessReader } = await import("yauzl");
  const range = withoutPrefix(file);
  const reader = new (class extends RandomAccessReader {
    override read(into: Buffer, at: number, size: number, position: number, done: (error: Error | null) => void): void {
      const bytes = orFault(() => range.read(position, size, "a record of the zip file").copy(into, at));
      setImmediate(done, bytes instanceof BadInput ? bytes : null);
    }
  })();
  // Names stay bytes, since yauzl refuses those that would be unsafe to unpack, and we unpack nothing.
  const zip = await fromRandomAccessReaderPromise(reader, range.size, { decodeStrings: false });
  for await (const entry of zip.eachEntry()) {
    const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
    const data = ByteStream.of(range.slice(fileDataStart, entry.compressedSize, "a member"));
    const method = entry.isEncrypted() ? undefined : entry.compressionMethod;
    const content = method === DEFLATED ? data.through(createInflateRaw()) : method === STORED ? data : undefined;
    yield { name: entry.fileNameRaw.toString(), size: entry.uncompressedSize, content };
  }
}

/** yauzl takes offsets as they stand, but appending a zip file to a program does not change them. */
function withoutPrefix(file: ByteRange): ByteRange {
  const tailStart = Math.max(0, file.size - (WIDE_END.bytes + END.bytes + END.mostComment));
  const tail = file.peek(tailStart, file.size);
  const end = tail.lastIndexOf(END.magic);
  if (end < 0) return file;
  const wide = end - WIDE_END.bytes;
  const [found, stated] =
    wide >= 0 && tail.toString("latin1", wide, wide + 4) === WIDE_END.magic
      ? [wide, Number(tail.readBigUInt64LE(wide + 40) + tail.readBigUInt64LE(wide + 48))]
      : [end, tail.readUInt32LE(end + 12) + tail.readUInt32LE(end + 16)];
  return file.from(Math.max(0, tailStart + found - stated));
}
