// A code object's metadata: LLVM's AMDGPU guide, "Code Object V5 Metadata". It is MessagePack, and mostly lists of
// arguments that we never read, so it is searched and spliced as bytes. A key cannot occur by chance, as it begins with a
// byte beyond ASCII and a dot, and no name has either.
import { Decoder, encode } from "@msgpack/msgpack";
import type { ElfFile } from "../../support/elf.js";
import { alignUp } from "../../support/align.js";
import { at } from "../../support/collections.js";
import type { Resources } from "./interface.js";

export const NT_AMDGPU_METADATA = 32;
/** The size of its name, the size of its content, and its type. */
const NOTE_HEADER_BYTES = 12;
/** A map of three, whose first key has the list of kernels. */
const HEAD_BYTES = 1 + encode("amdhsa.kernels").length;
const KEY_AFTER_KERNELS = encode("amdhsa.target");
/** Such a list's first byte has its length in the low bits, if that is under 16. */
const [SHORT_LIST, LONG_LIST] = [0x90, 0xdd];

const decoder = new Decoder();

/** LLVM writes no other note for this ABI. */
export function readMetadata(elf: ElfFile): Buffer {
  const note = elf.readContent(
    elf.sections.find(({ type }) => type === "note"),
    "the metadata",
  );
  const start = NOTE_HEADER_BYTES + alignUp(note.readUInt32LE(0), 4);
  return note.subarray(start, start + note.readUInt32LE(4));
}

/** By the symbol of each kernel's descriptor. */
export function resourcesIn(metadata: Buffer): Map<string, Resources> {
  const numbers = (key: string): number[] => valuesOf(metadata, key) as number[];
  const [vgprs, sgprs] = [numbers(".vgpr_count"), numbers(".sgpr_count")];
  const [lds, scratch] = [numbers(".group_segment_fixed_size"), numbers(".private_segment_fixed_size")];
  const dynamicStacks = valuesOf(metadata, ".uses_dynamic_stack") as boolean[];
  const resourcesOf = (index: number): Resources => ({
    vgprs: at(vgprs, index),
    sgprs: at(sgprs, index),
    lds: at(lds, index),
    scratch: at(scratch, index),
    dynamicStack: at(dynamicStacks, index),
  });
  return new Map((valuesOf(metadata, ".symbol") as string[]).map((symbol, index) => [symbol, resourcesOf(index)]));
}

export function withStringReplaced(metadata: Buffer, from: string, to: string): Buffer {
  const [old, fresh] = [from, to].map((text) => Buffer.from(encode(text)).toString("latin1")) as [string, string];
  return Buffer.from(metadata.toString("latin1").split(old).join(fresh), "latin1");
}

/** Each is that of one kernel and its aligned build, for the same target. */
export function joinMetadata(all: readonly Buffer[]): Buffer {
  const endOfKernels = (metadata: Buffer): number => metadata.lastIndexOf(KEY_AFTER_KERNELS);
  const count = all.reduce((sum, metadata) => sum + metadata.readUInt8(HEAD_BYTES) - SHORT_LIST, 0);
  const list =
    count < 16 ? Buffer.of(SHORT_LIST + count) : Buffer.of(LONG_LIST, count >> 24, count >> 16, count >> 8, count);
  const kernels = all.map((metadata) => metadata.subarray(HEAD_BYTES + 1, endOfKernels(metadata)));
  const first = at(all, 0);
  return Buffer.concat([first.subarray(0, HEAD_BYTES), list, ...kernels, first.subarray(endOfKernels(first))]);
}

function valuesOf(metadata: Buffer, key: string): unknown[] {
  const [packed, values] = [encode(key), [] as unknown[]];
  for (let found = metadata.indexOf(packed); found >= 0; found = metadata.indexOf(packed, found + 1)) {
    const [value] = decoder.decodeMulti(metadata.subarray(found + packed.length));
    values.push(value);
  }
  return values;
}
