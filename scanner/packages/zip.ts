// Zip files, which wheels, jars and conda's packages are (PKWARE's APPNOTE, section 4.3). They are read from the
// directory at their end, so a program may come before them.
import { createInflateRaw } from "node:zlib";
import type { ByteRange } from "../byte-range.js";
import { damagedFile } from "../problem.js";
import { ByteStream, type PackedFile } from "./byte-stream.js";

const END = { magic: "PK\x05\x06", bytes: 22, mostComment: 0xffff };
/** The end record of Zip64 and its locator, which come just before the ordinary one. */
const WIDE_END = { magic: "PK\x06\x06", bytes: 56 + 20 };
const ENTRY = { magic: "PK\x01\x02", bytes: 46 };
const LOCAL_HEADER_BYTES = 30;
const [STORED, DEFLATED] = [0, 8];
const ENCRYPTED = 1;
/** A field with this value is in the entry's Zip64 record instead. */
const TOO_WIDE = 0xffffffff;
const ZIP64_RECORD = 1;

export function endsAsZip(tail: Buffer): boolean {
  const at = tail.lastIndexOf(END.magic);
  return at >= 0 && at + END.bytes <= tail.length && at + END.bytes + tail.readUInt16LE(at + 20) === tail.length;
}

export function* zipMembers(zip: ByteRange): Generator<PackedFile> {
  const { directory, shift } = readDirectory(zip);
  for (let at = 0; directory.toString("latin1", at, at + 4) === ENTRY.magic;) {
    const u16 = (offset: number): number => directory.readUInt16LE(at + offset);
    const nameEnd = at + ENTRY.bytes + u16(28);
    const wide = zip64Values(directory.subarray(nameEnd, nameEnd + u16(30)));
    const widened = (offset: number): number => {
      const value = directory.readUInt32LE(at + offset);
      return value === TOO_WIDE ? (wide.shift() ?? value) : value;
    };
    const [size, packedSize, start] = [widened(24), widened(20), widened(42) + shift];
    const local = zip.read(start, LOCAL_HEADER_BYTES, "a member's header");
    const dataStart = start + LOCAL_HEADER_BYTES + local.readUInt16LE(26) + local.readUInt16LE(28);
    const data = ByteStream.of(zip.slice(dataStart, packedSize, "a member"));
    const method = u16(8) & ENCRYPTED ? undefined : u16(10);
    const content = method === DEFLATED ? data.through(createInflateRaw()) : method === STORED ? data : undefined;
    yield { name: directory.toString("utf8", at + ENTRY.bytes, nameEnd), size, content };
    at = nameEnd + u16(30) + u16(32);
  }
}

/** `shift` is the size of whatever was put before the zip file without its offsets being changed. */
function readDirectory(zip: ByteRange): { directory: Buffer; shift: number } {
  const tailStart = Math.max(0, zip.size - (WIDE_END.bytes + END.bytes + END.mostComment));
  const tail = zip.peek(tailStart, zip.size);
  const end = tail.lastIndexOf(END.magic);
  if (end < 0) throw damagedFile("the zip file has no directory");
  const wide = end - WIDE_END.bytes;
  const [record, size, offset] =
    wide >= 0 && tail.toString("latin1", wide, wide + 4) === WIDE_END.magic
      ? [wide, Number(tail.readBigUInt64LE(wide + 40)), Number(tail.readBigUInt64LE(wide + 48))]
      : [end, tail.readUInt32LE(end + 12), tail.readUInt32LE(end + 16)];
  const start = tailStart + record - size;
  return { directory: zip.read(start, size, "the zip file's directory"), shift: start - offset };
}

function zip64Values(records: Buffer): number[] {
  for (let at = 0; at + 4 <= records.length; at += 4 + records.readUInt16LE(at + 2)) {
    if (records.readUInt16LE(at) !== ZIP64_RECORD) continue;
    const length = records.readUInt16LE(at + 2) >> 3;
    return Array.from({ length }, (_, index) => Number(records.readBigUInt64LE(at + 4 + 8 * index)));
  }
  return [];
}
