// The header of a fatbin's entry. NVIDIA does not publish it, so the names are ours. All fields are little-endian.
//
//    0 u16 kind            16 u32 compressed size, or 0     28 u32 architecture     56 u64 unpacked size, or 0
//    4 u32 header size     20 u32 offset of the options     40 u64 flags
//    8 u64 payload size           descriptor, or 0
import { type ByteRange } from "../scanner/byte-range.js";
import { type EntryFrame, frameFatbin } from "../scanner/framing.js";
import { MAX_NAME_BYTES } from "../scanner/limits.js";
import { cString } from "../support/text.js";
import type { EntryDescription } from "./interface.js";

const KINDS: Readonly<Record<number, EntryDescription["kind"]>> = { 1: "ptx", 2: "cubin", 8: "lto-ir" };
const FLAGS = {
  lz4: 0x2000,
  zstd: 0x8000,
  scrambled: 0x10000,
  architectureSpecific: 0x100000,
  familySpecific: 0x200000,
};
/** The compute capability that the shim reports. */
const DEVICE_ARCHITECTURE = 86;

export interface Entry extends EntryDescription, EntryFrame {
  /** From 1, for messages. */
  readonly number: number;
  readonly architecture: number;
  /** Runs only on its own architecture or family. */
  readonly specific: boolean;
  /** Obfuscated, as LTO-IR is, and so unreadable. */
  readonly scrambled: boolean;
  readonly compressedSize: number;
}

export function readEntries(fatbin: ByteRange): Entry[] {
  return frameFatbin(fatbin).entries.map((frame, index) => decode(frame, index + 1));
}

/**
 * The newest entry that the device we report could run, or else the oldest of the rest.
 * The shim must choose the same.
 */
export function chooseEntry(entries: readonly Entry[], kind: Entry["kind"]): Entry | undefined {
  const tooNew = (entry: Entry): number => Number(entry.architecture > DEVICE_ARCHITECTURE);
  const distance = (entry: Entry): number => Math.abs(entry.architecture - DEVICE_ARCHITECTURE);
  return readable(entries, kind).sort(
    (a, b) => tooNew(a) - tooNew(b) || distance(a) - distance(b) || Number(a.specific) - Number(b.specific),
  )[0];
}

export function readable(entries: readonly Entry[], kind: Entry["kind"]): Entry[] {
  return entries.filter((entry) => entry.kind === kind && !entry.scrambled);
}

/**
 * The options that the build gave ptxas.
 * Their descriptor is two u32 values: an offset from the entry's start, and a length.
 */
export function readOptions({ fields, header }: Entry): string {
  const at = fields.readUInt32LE(20);
  if (at === 0 || !header.holds(at, 8)) return "";
  const descriptor = header.peek(at, 8);
  const length = Math.min(descriptor.readUInt32LE(4), MAX_NAME_BYTES);
  return cString(header.peek(descriptor.readUInt32LE(0), length)).trim();
}

function decode(frame: EntryFrame, number: number): Entry {
  const { fields, payload } = frame;
  const flags = fields.readUInt32LE(40);
  const architecture = fields.readUInt32LE(28);
  const compressedSize = fields.readUInt32LE(16);
  const suffix = flags & FLAGS.architectureSpecific ? "a" : flags & FLAGS.familySpecific ? "f" : "";
  const compression = compressionOf(flags, compressedSize);
  return {
    ...frame,
    number,
    kind: KINDS[fields.readUInt16LE(0)] ?? "unknown",
    target: `sm_${architecture}${suffix}`,
    architecture,
    specific: suffix !== "",
    scrambled: (flags & FLAGS.scrambled) !== 0,
    compression,
    compressedSize,
    size: compression === "none" ? payload.size : Number(fields.readBigUInt64LE(56)),
  };
}

function compressionOf(flags: number, compressedSize: number): Entry["compression"] {
  if (flags & FLAGS.lz4) return "lz4";
  if (flags & FLAGS.zstd) return "zstd";
  return compressedSize === 0 ? "none" : "unknown";
}
