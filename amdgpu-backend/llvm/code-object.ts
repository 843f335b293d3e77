// Reads what the store records about a linked code object: each kernel's resources, and what the shim patches.
// The input is LLVM's or our own little-endian ELF64 output, never a user's file.
import { ElfFile } from "../../support/elf.js";
import { ALIGNED_SUFFIX, ENVIRONMENT_SYMBOL } from "../interface.js";
import type { BatchContents, CompiledBatch, FileRange, Patches, Resources } from "./interface.js";
import { readMetadata, resourcesIn } from "./metadata.js";

/** Joins what lowering said of a batch's kernels with what their code object says. */
export function describeBatch(batch: BatchContents, object: Uint8Array): CompiledBatch {
  const { resources, ...patches } = readCodeObject(object);
  const kernels = batch.kernels.map((kernel) => {
    const used = resources.get(`${kernel.name}${kernel.alignedWidth ? ALIGNED_SUFFIX : ""}.kd`);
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
  const resources = resourcesIn(readMetadata(elf));
  const symbols = locateSymbols(elf);
  const descriptors = [...resources.keys()].flatMap((name) => symbols.get(name)?.offset ?? []);
  return { resources, environment: symbols.get(ENVIRONMENT_SYMBOL), descriptors };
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
