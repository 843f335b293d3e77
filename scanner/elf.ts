// What an ELF program, library or object says of its device code and the libraries that it needs.
import { ElfFile } from "../support/elf.js";
import { cString } from "../support/text.js";
import type { ByteRange } from "./byte-range.js";
import { deviceSections, type HostFile, isCudaLibrary } from "./host-file.js";
import { MAX_NAME_BYTES } from "./limits.js";
import { damagedFile } from "./problem.js";

const [DT_NEEDED, DT_STRTAB, DT_STRSZ, DT_SONAME] = [1, 5, 10, 14];

/** Its methods throw `BadInput`. */
export function openElf(range: ByteRange): ElfFile {
  return new ElfFile({ read: (offset, size, what) => range.read(offset, size, what), corrupt: damagedFile });
}

export function readElf(range: ByteRange): HostFile {
  const elf = openElf(range);
  const contentsOf = (name: string): ByteRange[] =>
    elf
      .sectionsNamed(name)
      .filter(({ type }) => type !== "nobits")
      .map(({ off, size }) => range.slice(off, size, "a section of fatbins"));
  return { ...readLinkage(elf, range), ...deviceSections(contentsOf) };
}

/** Reads through the program headers, as the loader does, so that it works with no section table. */
function readLinkage(elf: ElfFile, range: ByteRange): Pick<HostFile, "imports" | "importedFunctions" | "soname"> {
  const segments = elf.readSegments();
  // A file of debugging information keeps its program's headers, but none of what they point to.
  if (elf.sections.length > 0 && !elf.sections.some(({ type }) => type === "dynamic")) return { imports: [] };
  const loaded = segments.filter(({ type, filesz }) => type === "load" && filesz > 0);
  // This throws if the file is truncated.
  for (const { offset, filesz } of loaded) range.slice(offset, filesz, "a segment");

  const dynamic = segments.find(({ type }) => type === "dynamic");
  const tags = dynamic ? elf.readDynamicTags(dynamic) : [];
  const values = (wanted: number): number[] => tags.filter(([tag]) => tag === wanted).map(([, value]) => value);
  const [address] = values(DT_STRTAB);
  if (address === undefined) return { imports: [] };
  const segment = loaded.find(({ vaddr, filesz }) => address >= vaddr && address < vaddr + filesz);
  if (!segment) throw damagedFile("corrupt dynamic section: its names lie in no segment");
  const names = range.from(segment.offset + address - segment.vaddr);
  const name = (offset: number): string => cString(names.peek(offset, MAX_NAME_BYTES));
  const imports = values(DT_NEEDED).map(name);
  const importedFunctions = imports.some(isCudaLibrary) ? undefinedSymbols(elf, names, values(DT_STRSZ)[0]) : [];
  return { imports, importedFunctions, soname: values(DT_SONAME).map(name)[0] };
}

/** Only the section table says how many symbols there are, so without one, every name counts. */
function undefinedSymbols(elf: ElfFile, names: ByteRange, namesSize = 0): string[] {
  if (elf.sections.length === 0) return names.read(0, namesSize, "the dynamic names").toString("latin1").split("\0");
  return elf.readSymbols(({ sectionIndex }) => sectionIndex === 0, "dynsym").map(({ name }) => name);
}
