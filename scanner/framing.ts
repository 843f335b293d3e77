// Splits a fatbin into its entries, which is enough to tell one from random bytes. fatbin/ decodes the entries.
//
//   header  u32 magic, u16 version (1), u16 header size (16), u64 size of the entries
//   entry   u16 kind, u16, u32 header size, u64 padded payload size, further fields; then the payload
//
// There is no count: the entries follow one another until they fill the stated size exactly.
import type { ByteRange } from "./byte-range.js";
import { damagedFatbin } from "./problem.js";

export const FATBIN_MAGIC = Buffer.from([0x50, 0xed, 0x55, 0xba]);
const HEADER_BYTES = 16;
const ENTRY_FIELDS_BYTES = 64;

export interface EntryFrame {
  /** The fields that every entry's header has. */
  readonly fields: Buffer;
  readonly header: ByteRange;
  readonly payload: ByteRange;
}

export interface FatbinFrame {
  readonly size: number;
  readonly entries: readonly EntryFrame[];
}

/** Frames the fatbin at the start of `range`, or throws the reason why there is no sound one. */
export function frameFatbin(range: ByteRange): FatbinFrame {
  const size = statedSize(range);
  const entries: EntryFrame[] = [];
  for (let offset = HEADER_BYTES; offset < size;) {
    const name = `entry ${entries.length + 1}`;
    if (offset + ENTRY_FIELDS_BYTES > size) throw damagedFatbin(`the fatbin ends inside the header of ${name}`);
    const fields = range.peek(offset, ENTRY_FIELDS_BYTES);
    const headerSize = fields.readUInt32LE(4);
    const payloadSize = fields.readBigUInt64LE(8);
    if (headerSize < ENTRY_FIELDS_BYTES) throw damagedFatbin(`${name} claims a header of only ${headerSize} bytes`);
    const entrySize = BigInt(headerSize) + payloadSize;
    if (entrySize > size - offset) {
      throw damagedFatbin(`${name} claims ${entrySize} bytes, but the fatbin has only ${size - offset} left`);
    }
    const header = range.slice(offset, headerSize, name);
    entries.push({ fields, header, payload: range.slice(offset + headerSize, Number(payloadSize), name) });
    offset += Number(entrySize);
  }
  return { size, entries };
}

/** Whether its header and its first entry's header both begin as they should, which is too unlikely to be chance. */
export function resemblesFatbin(range: ByteRange): boolean {
  return /^50ed55ba01001000.{16}0[128]000101$/.test(range.peek(0, HEADER_BYTES + 4).toString("hex"));
}

function statedSize(range: ByteRange): number {
  const header = range.peek(0, HEADER_BYTES);
  if (!header.subarray(0, 4).equals(FATBIN_MAGIC)) throw damagedFatbin("no fatbin begins where one should");
  if (header.length < HEADER_BYTES) throw damagedFatbin("truncated inside the fatbin's header");
  const [version, headerSize] = [header.readUInt16LE(4), header.readUInt16LE(6)];
  if (version !== 1 || headerSize !== HEADER_BYTES) {
    throw damagedFatbin(`corrupt or unknown fatbin header: version ${version}, ${headerSize} bytes`);
  }
  const size = BigInt(HEADER_BYTES) + header.readBigUInt64LE(8);
  if (size > range.size) {
    throw damagedFatbin(`truncated or corrupt: the fatbin claims ${size} bytes, but only ${range.size} are there`);
  }
  return Number(size);
}
