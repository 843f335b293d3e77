// ELF32 and ELF64 in either byte order. elfy decodes single headers; its whole-file parser would need the file in
// memory, and refuses one with no section table or a very long one.
import elfy, { type Header, type Program, type Section } from "elfy";
import { type ByteRange, cString } from "./byte-range.js";
import { deviceSections, type HostFile } from "./host-file.js";
import { MAX_NAME_BYTES } from "./limits.js";
import { damagedFile } from "./problem.js";

export const ELF_MAGIC = Buffer.from("\x7fELF", "latin1");

const LAYOUTS = {
  "32": { word: 4, header: 52, program: 32, section: 40, symbol: 16, symbolInfo: 12 },
  "64": { word: 8, header: 64, program: 56, section: 64, symbol: 24, symbolInfo: 4 },
} as const;
const SHN_XINDEX = 0xffff;
const [DT_NULL, DT_NEEDED, DT_STRTAB, DT_SONAME] = [0, 1, 5, 14];
const STT_FUNC = 2;
const STB_GLOBAL = 1;
const NO_BYTES = Buffer.alloc(0);

export function readElf(range: ByteRange): HostFile {
  const elf = new Elf(range);
  return { ...elf.linkage(), ...deviceSections((name) => elf.sectionsNamed(name)) };
}

export class Elf {
  private readonly parser = new elfy.Parser();
  private readonly header: Header;
  private readonly layout: (typeof LAYOUTS)["32" | "64"];
  private readonly sections: readonly Section[];

  constructor(private readonly range: ByteRange) {
    const identity = range.read(0, 16, "the ELF header");
    const isOneOrTwo = (byte: number): boolean => byte === 1 || byte === 2;
    if (!identity.subarray(0, 4).equals(ELF_MAGIC) || !identity.subarray(4, 6).every(isOneOrTwo)) {
      throw damagedFile("corrupt ELF header: unknown magic, class or byte order");
    }
    this.layout = LAYOUTS[identity[4] === 1 ? "32" : "64"];
    this.header = this.parser.parseHeader(range.read(0, this.layout.header, "the ELF header"));
    this.sections = this.readSections();
  }

  sectionsNamed(wanted: string): ByteRange[] {
    const { shstrndx } = this.header;
    const index = shstrndx === SHN_XINDEX ? this.sections[0]?.link : shstrndx;
    if (!index || this.sections.length === 0) return [];
    const names = this.readContent(this.sections[index], "the table of section names");
    return this.sections
      .filter((section) => section.type !== "nobits" && cString(names, section.name) === wanted)
      .map((section) => this.range.slice(section.off, section.size, "a section of fatbins"));
  }

  /** Read through the program headers, as the loader does, so that it works with no section table. */
  linkage(): Pick<HostFile, "imports" | "soname"> {
    const programs = this.readPrograms();
    const tags = this.readDynamicTags(programs);
    const values = (wanted: number): number[] => tags.filter(([tag]) => tag === wanted).map(([, value]) => value);
    const [address] = values(DT_STRTAB);
    if (address === undefined) return { imports: [] };
    const segment = programs.find((p) => p.type === "load" && address >= p.vaddr && address < p.vaddr + p.filesz);
    if (!segment) throw damagedFile("corrupt dynamic section: its names lie in no segment");
    const names = this.range.from(segment.offset + address - segment.vaddr);
    const name = (offset: number): string => cString(names.peek(offset, MAX_NAME_BYTES));
    return { imports: values(DT_NEEDED).map(name), soname: values(DT_SONAME).map(name)[0] };
  }

  /** The names of the function symbols that have `flag` set in `st_other`. */
  functionsFlagged(flag: number): string[] {
    return this.symbolNames((fields) => (fields.readUInt8(0) & 0xf) === STT_FUNC && (fields.readUInt8(1) & flag) !== 0);
  }

  /** The names of the global symbols that lie in a section. */
  definitions(): string[] {
    return this.symbolNames((fields) => fields.readUInt8(0) >> 4 === STB_GLOBAL && fields.readUInt16LE(2) !== 0);
  }

  /** `wanted` is shown `st_info`, `st_other` and `st_shndx`. */
  private symbolNames(wanted: (fields: Buffer) => boolean): string[] {
    const table = this.sections.find((section) => section.type === "symtab");
    if (!table) return [];
    const names = this.readContent(this.sections[table.link], "the table of symbol names");
    const { symbol: size, symbolInfo } = this.layout;
    return split(this.readContent(table, "the symbol table"), size)
      .filter((symbol) => wanted(symbol.subarray(symbolInfo)))
      .map((symbol) => cString(names, this.parser.readUInt32(symbol, 0)));
  }

  private readSections(): Section[] {
    const { shoff, shnum, shentsize } = this.header;
    if (shoff === 0) return [];
    const read = (count: number): Section[] =>
      this.readTable("the section table", shoff, count, shentsize, this.layout.section).map((entry) =>
        this.parser.parseSection(entry, this.header, NO_BYTES),
      );
    // From 65,280 sections on, the count is in the first one.
    return read(shnum || (read(1)[0]?.size ?? 0));
  }

  private readPrograms(): Program[] {
    const { phoff, phnum, phentsize } = this.header;
    if (phoff === 0 || phnum === 0) return [];
    return this.readTable("the program table", phoff, phnum, phentsize, this.layout.program).map((entry) =>
      this.parser.parseProgram(entry, this.header, NO_BYTES),
    );
  }

  private readDynamicTags(programs: readonly Program[]): (readonly [tag: number, value: number])[] {
    // A file of debugging information keeps its program's headers, but none of what they point to.
    if (this.sections.length > 0 && !this.sections.some((section) => section.type === "dynamic")) return [];
    for (const { type, offset, filesz } of programs) {
      if (type === "load" && filesz > 0) this.range.slice(offset, filesz, "a segment");
    }
    const dynamic = programs.find((program) => program.type === "dynamic");
    if (!dynamic) return [];
    const { word } = this.layout;
    const readWord = (bytes: Buffer, at: number): number =>
      word === 4 ? this.parser.readUInt32(bytes, at) : this.parser.readUInt64(bytes, at);
    const entries = split(this.range.read(dynamic.offset, dynamic.filesz, "the dynamic section"), 2 * word);
    const tags = entries.map((entry) => [readWord(entry, 0), readWord(entry, word)] as const);
    const end = tags.findIndex(([tag]) => tag === DT_NULL);
    return end < 0 ? tags : tags.slice(0, end);
  }

  private readTable(what: string, offset: number, count: number, entrySize: number, leastSize: number): Buffer[] {
    if (entrySize < leastSize) throw damagedFile(`corrupt ELF header: ${what} has entries of ${entrySize} bytes`);
    return split(this.range.read(offset, count * entrySize, what), entrySize);
  }

  private readContent(section: Section | undefined, what: string): Buffer {
    if (!section) throw damagedFile(`corrupt section table: ${what} is missing`);
    return this.range.read(section.off, section.size, what);
  }
}

function split(bytes: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}
