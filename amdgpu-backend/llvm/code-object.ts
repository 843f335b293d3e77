// Reads what the store records about a linked code object: each kernel's resources, and what the shim patches.
// The input is LLVM's or our own little-endian ELF64 output, never a user's file.
import { decode } from "@msgpack/msgpack";
import { ElfFile } from "../../support/elf.js";
import { ALIGNED_SUFFIX, ENVIRONMENT_SYMBOL } from "../interface.js";
import type { BatchContents, CompiledBatch, FileRange, Metadata, Patches, Resources } from "./interface.js";

export const NT_AMDGPU_METADATA = 32;
/** The size of its name, the size of its content, and its type. */
const NOTE_HEADER_BYTES = 12;

/** Joins what lowering said of a batch's kernels with what their code object says. */
export function describeBatch(batch: BatchContents, object: Uint8Array): CompiledBatch {
  const { resources, ...patches } = readCodeObject(object);
  const kernels = batch.kernels.map((kernel) => {
    const used = resources.get(kernel.alignedWidth ? kernel.name + ALIGNED_SUFFIX : kernel.name);
    if (!used) throw new Error("the code object lacks the kernel");
    return { ...kernel, ...used };
  });
  return { object, ...patches, kernels, failures: batch.failures };
}

export function openObject(bytes: Uint8Array): ElfFile {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  return new ElfFile({
    read: (offset, size) => file.subarray(offset, offset + size),
    corrupt: (why) => new Error(why),
  });
}

export function readCodeObject(bytes: Uint8Array): Patches & { resources: Map<string, Resources> } {
  const elf = openObject(bytes);
  const resources = new Map<string, Resources>();
  for (const kernel of readMetadata(elf)["amdhsa.kernels"]) {
    resources.set(kernel[".name"], {
      vgprs: kernel[".vgpr_count"],
      sgprs: kernel[".sgpr_count"],
      lds: kernel[".group_segment_fixed_size"],
      scratch: kernel[".private_segment_fixed_size"],
      dynamicStack: kernel[".uses_dynamic_stack"] ?? false,
    });
  }
  const symbols = locateSymbols(elf);
  const descriptors = [...resources.keys()].flatMap((name) => symbols.get(`${name}.kd`)?.offset ?? []);
  return { resources, environment: symbols.get(ENVIRONMENT_SYMBOL), descriptors };
}

export function readMetadata(elf: ElfFile): Metadata {
  const padded = (size: number): number => (size + 3) & ~3;
  for (const section of elf.sections.filter(({ type }) => type === "note")) {
    const bytes = elf.readContent(section, "a note");
    for (let note = 0; note < bytes.length;) {
      const start = note + NOTE_HEADER_BYTES + padded(bytes.readUInt32LE(note));
      const size = bytes.readUInt32LE(note + 4);
      if (bytes.readUInt32LE(note + 8) === NT_AMDGPU_METADATA)
        return decode(bytes.subarray(start, start + size)) as Metadata;
      note = start + padded(size);
    }
  }
  throw new Error("the code object has no metadata note");
}

/** Where in the file each symbol's bytes lie, for those that have any there. */
function locateSymbols(elf: ElfFile): Map<string, FileRange> {
  const ranges = new Map<string, FileRange>();
  const symbols = elf.readSymbols(({ sectionIndex }) => elf.sections[sectionIndex]?.type === "progbits");
  for (const { name, section, value, size } of symbols) {
    if (section) ranges.set(name, { offset: section.off + value - section.addr, size });
  }
  if (ranges.size === 0) throw new Error("the code object has no symbols");
  return ranges;
}
