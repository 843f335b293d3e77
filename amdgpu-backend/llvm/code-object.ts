// Reads what the store records about a linked code object: each kernel's resources, and what the shim patches.
// The input is lld's own little-endian ELF64 output, never a user's file.
import { decode } from "@msgpack/msgpack";
import { ALIGNED_SUFFIX, ENVIRONMENT_SYMBOL } from "../interface.js";
import type { CompiledBatch, EncodedBatch, FileRange, Patches, Resources } from "./interface.js";

interface Section {
  readonly type: number;
  readonly address: number;
  readonly offset: number;
  readonly link: number;
  readonly bytes: Buffer;
}

interface KernelMetadata {
  readonly ".name": string;
  readonly ".vgpr_count": number;
  readonly ".sgpr_count": number;
  readonly ".group_segment_fixed_size": number;
  readonly ".private_segment_fixed_size": number;
  readonly ".uses_dynamic_stack"?: boolean;
}

const SHT_PROGBITS = 1;
const SHT_SYMTAB = 2;
const SHT_NOTE = 7;
const NT_AMDGPU_METADATA = 32;
const SECTION_HEADER_SIZE = 64;
const SYMBOL_SIZE = 24;

/** Joins what lowering said of a batch's kernels with what their code object says. */
export function describeBatch(batch: EncodedBatch, object: Uint8Array): CompiledBatch {
  const { resources, ...patches } = readCodeObject(object);
  const kernels = batch.kernels.map((kernel) => {
    const used = resources.get(kernel.alignedWidth ? kernel.name + ALIGNED_SUFFIX : kernel.name);
    if (!used) throw new Error("the code object lacks the kernel");
    return { ...kernel, ...used };
  });
  return { object, ...patches, kernels, failures: batch.failures };
}

export function readCodeObject(bytes: Uint8Array): Patches & { resources: Map<string, Resources> } {
  const sections = readSections(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const resources = new Map<string, Resources>();
  for (const kernel of readMetadata(sections)) {
    resources.set(kernel[".name"], {
      vgprs: kernel[".vgpr_count"],
      sgprs: kernel[".sgpr_count"],
      lds: kernel[".group_segment_fixed_size"],
      scratch: kernel[".private_segment_fixed_size"],
      dynamicStack: kernel[".uses_dynamic_stack"] ?? false,
    });
  }
  const symbols = readSymbols(sections);
  const descriptors = [...resources.keys()].flatMap((name) => symbols.get(`${name}.kd`)?.offset ?? []);
  return { resources, environment: symbols.get(ENVIRONMENT_SYMBOL), descriptors };
}

function readSections(file: Buffer): Section[] {
  return Array.from({ length: file.readUInt16LE(60) }, (_, index) => {
    const header = file.subarray(u64(file, 40) + index * SECTION_HEADER_SIZE);
    const offset = u64(header, 24);
    return {
      type: header.readUInt32LE(4),
      address: u64(header, 16),
      offset,
      link: header.readUInt32LE(40),
      bytes: file.subarray(offset, offset + u64(header, 32)),
    };
  });
}

function readMetadata(sections: readonly Section[]): readonly KernelMetadata[] {
  const padded = (size: number): number => (size + 3) & ~3;
  for (const { bytes } of sections.filter(({ type }) => type === SHT_NOTE)) {
    for (let note = 0; note < bytes.length;) {
      const start = note + 12 + padded(bytes.readUInt32LE(note));
      const size = bytes.readUInt32LE(note + 4);
      if (bytes.readUInt32LE(note + 8) === NT_AMDGPU_METADATA) {
        const metadata = decode(bytes.subarray(start, start + size)) as { "amdhsa.kernels": KernelMetadata[] };
        return metadata["amdhsa.kernels"];
      }
      note = start + padded(size);
    }
  }
  throw new Error("the code object has no metadata note");
}

/** Those whose bytes are in the file, by name. */
function readSymbols(sections: readonly Section[]): Map<string, FileRange> {
  const table = sections.find(({ type }) => type === SHT_SYMTAB);
  const names = table && sections[table.link]?.bytes;
  if (!names) throw new Error("the code object has no symbol table");
  const symbols = new Map<string, FileRange>();
  for (let at = 0; at < table.bytes.length; at += SYMBOL_SIZE) {
    const start = table.bytes.readUInt32LE(at);
    const section = sections[table.bytes.readUInt16LE(at + 6)];
    if (section?.type !== SHT_PROGBITS) continue;
    const offset = section.offset + u64(table.bytes, at + 8) - section.address;
    symbols.set(names.toString("latin1", start, names.indexOf(0, start)), { offset, size: u64(table.bytes, at + 16) });
  }
  return symbols;
}

function u64(bytes: Buffer, offset: number): number {
  return Number(bytes.readBigUInt64LE(offset));
}
