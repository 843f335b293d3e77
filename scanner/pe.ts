// PE32 and PE32+ programs and libraries, and the COFF objects that they are linked from. pe-library decodes single
// headers; its whole-file parser would need the file in memory, and refuses one that is signed or has symbols.
import { Format } from "pe-library";
import { cString } from "../support/text.js";
import { type ByteRange } from "./byte-range.js";
import { deviceSections, type HostFile, isCudaLibrary } from "./host-file.js";
import { MAX_NAME_BYTES } from "./limits.js";
import { damagedFile } from "./problem.js";

type Section = Format.ImageSectionHeader;

const PE_SIGNATURE = Buffer.from("PE\0\0", "latin1");
/** x86, x64 and Arm64. */
const COFF_MACHINES = new Set([0x14c, 0x8664, 0xaa64]);
/** The class ID of an object built with /bigobj, which has a header of its own. */
const BIG_OBJECT_CLASS = Buffer.from("c7a1bad1eebaa94baf20faf66aa4dcb8", "hex");
const BIG_OBJECT_HEADER_BYTES = 56;
const COFF_SYMBOL_BYTES = { ordinary: 18, big: 20 };
/** A linked file keeps eight characters of a section's name. */
const SHORT_NAME_LENGTH = 8;
const LONGEST_NT_HEADERS = 264;
/** An entry lists its functions at the first of `listFields` that is not zero. */
const IMPORT_TABLES = [
  { directory: Format.ImageDirectoryEntry.Import, entrySize: 20, nameField: 12, listFields: [0, 16] },
  { directory: Format.ImageDirectoryEntry.DelayImport, entrySize: 32, nameField: 4, listFields: [16] },
];
const EXPORT_NAME_FIELD = 12;
const HINT_BYTES = 2;
/** Ordinals have 16 bits. */
const MOST_FUNCTIONS = 1 << 16;

export function isPe(range: ByteRange): boolean {
  const bytes = range.peek(0, Format.ImageDosHeader.size);
  if (bytes.length < Format.ImageDosHeader.size) return false;
  const dos = Format.ImageDosHeader.from(own(bytes));
  const signature = range.peek(dos.newHeaderAddress, PE_SIGNATURE.length);
  // Text and DOS programs also start with MZ, but have other values where a PE's stub has its relocation table.
  const cutShort = signature.length < PE_SIGNATURE.length && [0, 0x40].includes(dos.relocationTableAddress);
  return dos.isValid() && (signature.equals(PE_SIGNATURE) || cutShort);
}

export function readPe(range: ByteRange): HostFile {
  const start = Format.ImageDosHeader.from(own(range.peek(0, Format.ImageDosHeader.size))).newHeaderAddress;
  const headers = Format.ImageNtHeaders.from(own(range.peek(start, LONGEST_NT_HEADERS), LONGEST_NT_HEADERS));
  const { numberOfSections, sizeOfOptionalHeader } = headers.fileHeader;
  const table = start + PE_SIGNATURE.length + Format.ImageFileHeader.size + sizeOfOptionalHeader;
  const sections = readSections(range, table, numberOfSections);

  const directory = (index: number): number =>
    index < headers.optionalHeader.numberOfRvaAndSizes
      ? headers.optionalHeaderDataDirectory.get(index).virtualAddress
      : 0;
  const nameAt = (address: number): string => cString(mapped(range, sections, address).peek(0, MAX_NAME_BYTES));
  const librariesIn = (table: (typeof IMPORT_TABLES)[number]): { name: string; list: number }[] => {
    const entries = mapped(range, sections, directory(table.directory));
    const libraries = [];
    for (let at = 0; entries.holds(at, table.entrySize); at += table.entrySize) {
      const field = (offset: number): number => entries.peek(at + offset, 4).readUInt32LE();
      if (field(table.nameField) === 0) break;
      libraries.push({ name: nameAt(field(table.nameField)), list: table.listFields.map(field).find(Boolean) ?? 0 });
    }
    return libraries;
  };
  const functionsAt = (list: number): string[] => {
    const size = headers.is32bit() ? 4 : 8;
    const entries = mapped(range, sections, list).peek(0, MOST_FUNCTIONS * size);
    const names = [];
    for (let at = 0; at + size <= entries.length && entries.readUInt32LE(at) !== 0; at += size) {
      const isByOrdinal = entries.readInt8(at + size - 1) < 0;
      if (!isByOrdinal) names.push(nameAt(entries.readUInt32LE(at) + HINT_BYTES));
    }
    return names;
  };
  const libraries = IMPORT_TABLES.flatMap(librariesIn);
  const ownName = mapped(range, sections, directory(Format.ImageDirectoryEntry.Export)).peek(EXPORT_NAME_FIELD, 4);

  return {
    // Beyond its virtual size, a section's raw data is only the linker's padding.
    ...deviceSections((name) =>
      sections
        .filter((section) => section.name === name.slice(0, SHORT_NAME_LENGTH))
        .map((section) => content(range, section, Math.min(section.virtualSize || Infinity, section.sizeOfRawData))),
    ),
    imports: libraries.map(({ name }) => name),
    importedFunctions: libraries.filter(({ name }) => isCudaLibrary(name)).flatMap(({ list }) => functionsAt(list)),
    soname: (ownName.length === 4 && nameAt(ownName.readUInt32LE())) || undefined,
  };
}

/** COFF has no magic, so this also asks for a first section with a name of the usual kind. */
export function isCoff(range: ByteRange): boolean {
  const header = coffHeader(range);
  return header !== undefined && /^[./_\w][\w.$/]+\0*$/.test(range.peek(header.size, 8).toString("latin1"));
}

export function readCoff(range: ByteRange): HostFile {
  const header = coffHeader(range);
  if (!header) throw damagedFile("corrupt COFF header");
  // A long name is written as a slash and an offset in the string table.
  const fullName = ({ name }: Section): string =>
    /^\/\d+$/.test(name) ? cString(range.peek(header.strings + Number(name.slice(1)), 32)) : name;
  const sections = readSections(range, header.size, header.sections);
  const named = (name: string): ByteRange[] =>
    sections
      .filter((section) => [name, name.slice(0, SHORT_NAME_LENGTH)].includes(fullName(section)))
      .map((section) => content(range, section));
  return { ...deviceSections(named), imports: [] };
}

function coffHeader(range: ByteRange): { size: number; sections: number; strings: number } | undefined {
  const bytes = range.peek(0, BIG_OBJECT_HEADER_BYTES);
  if (bytes.length < BIG_OBJECT_HEADER_BYTES) return undefined;
  if (bytes.subarray(12, 28).equals(BIG_OBJECT_CLASS)) {
    const strings = bytes.readUInt32LE(48) + bytes.readUInt32LE(52) * COFF_SYMBOL_BYTES.big;
    return { size: BIG_OBJECT_HEADER_BYTES, sections: bytes.readUInt32LE(44), strings };
  }
  const header = Format.ImageFileHeader.from(own(bytes));
  if (!COFF_MACHINES.has(header.machine) || header.sizeOfOptionalHeader !== 0) return undefined;
  const strings = header.pointerToSymbolTable + header.numberOfSymbols * COFF_SYMBOL_BYTES.ordinary;
  return { size: Format.ImageFileHeader.size, sections: header.numberOfSections, strings };
}

/** The sections that have bytes in the file, all of which must be there. */
function readSections(range: ByteRange, offset: number, count: number): Section[] {
  const table = range.read(offset, count * Format.ImageSectionHeaderArray.itemSize, "the section table");
  const sections = [...Format.ImageSectionHeaderArray.from(own(table), count)].filter(
    (section) => section.pointerToRawData > 0 && section.sizeOfRawData > 0,
  );
  for (const section of sections) content(range, section);
  return sections;
}

function content(range: ByteRange, section: Section, size = section.sizeOfRawData): ByteRange {
  return range.slice(section.pointerToRawData, size, "a section");
}

/** The rest of the section that holds `address`. Empty if none does, as in a packed program. */
function mapped(range: ByteRange, sections: readonly Section[], address: number): ByteRange {
  const section = sections.find((s) => address >= s.virtualAddress && address < s.virtualAddress + s.sizeOfRawData);
  return section && address > 0 ? content(range, section).from(address - section.virtualAddress) : range.from(Infinity);
}

/** pe-library wants an ArrayBuffer of its own, and of the full size. */
function own(bytes: Buffer, size = bytes.length): ArrayBuffer {
  const copy = new Uint8Array(size);
  copy.set(bytes);
  return copy.buffer;
}
