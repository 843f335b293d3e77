// The tables of an ELF32 or ELF64 file in either byte order, for host programs, cubins and AMD code objects alike.
// elfy decodes single headers; its whole-file parser would need the file in memory, and refuses one with no section
// table or a very long one.
import elfy, { type Header, type Program, type Section } from "elfy";
import { cString } from "./text.js";

export const ELF_MAGIC = Buffer.from("\x7fELF", "latin1");

/** Where the file's bytes come from. `what` names them for a message. */
export interface ElfInput {
  read(offset: number, size: number, what: string): Buffer;
  /** The error to throw if the file is malformed. */
  corrupt(message: string): Error;
}

export interface SymbolKind {
  /** `STT_*` and `STB_*`, from `st_info`. */
  readonly type: number;
  readonly binding: number;
  readonly other: number;
  /** Zero if the symbol is undefined. */
  readonly sectionIndex: number;
}

export interface ElfSymbol extends SymbolKind {
  readonly name: string;
  readonly section?: Section;
  readonly value: number;
  readonly size: number;
}

/** The size of each structure, and where a symbol's `st_value` and `st_info` lie. */
const LAYOUTS = {
  "32": { word: 4, header: 52, program: 32, section: 40, symbol: 16, symbolValue: 4, symbolInfo: 12 },
  "64": { word: 8, header: 64, program: 56, section: 64, symbol: 24, symbolValue: 8, symbolInfo: 4 },
} as const;
const SHN_XINDEX = 0xffff;
const DT_NULL = 0;
const NO_BYTES = Buffer.alloc(0);

export class ElfFile {
  readonly sections: readonly Section[];
  private readonly parser = new elfy.Parser();
  private readonly header: Header;
  private readonly layout: (typeof LAYOUTS)["32" | "64"];

  constructor(private readonly input: ElfInput) {
    const identity = input.read(0, 16, "the ELF header");
    const isOneOrTwo = (byte: number): boolean => byte === 1 || byte === 2;
    if (!identity.subarray(0, 4).equals(ELF_MAGIC) || !identity.subarray(4, 6).every(isOneOrTwo)) {
      throw input.corrupt("corrupt ELF header: unknown magic, class or byte order");
    }
    this.layout = LAYOUTS[identity[4] === 1 ? "32" : "64"];
    this.header = this.parser.parseHeader(input.read(0, this.layout.header, "the ELF header"));
    this.sections = this.readSections();
  }

  sectionsNamed(name: string): Section[] {
    const { shstrndx } = this.header;
    const index = shstrndx === SHN_XINDEX ? this.sections[0]?.link : shstrndx;
    if (!index || this.sections.length === 0) return [];
    const names = this.readContent(this.sections[index], "the table of section names");
    return this.sections.filter((section) => cString(names, section.name) === name);
  }

  readContent(section: Section | undefined, what: string): Buffer {
    if (!section) throw this.input.corrupt(`corrupt section table: ${what} is missing`);
    return this.input.read(section.off, section.size, what);
  }

  /** The wanted entries of the symbol table, if there is one. */
  readSymbols(isWanted: (symbol: SymbolKind) => boolean, tableType: "symtab" | "dynsym" = "symtab"): ElfSymbol[] {
    const table = this.sections.find((section) => section.type === tableType);
    if (!table) return [];
    const names = this.readContent(this.sections[table.link], "the table of symbol names");
    const bytes = this.readContent(table, "the symbol table");
    const { word, symbol: entrySize, symbolValue, symbolInfo } = this.layout;
    const symbols: ElfSymbol[] = [];
    for (let at = 0; at + entrySize <= bytes.length; at += entrySize) {
      const [info = 0, other = 0] = [bytes[at + symbolInfo], bytes[at + symbolInfo + 1]];
      const sectionIndex = this.parser.readUInt16(bytes, at + symbolInfo + 2);
      const [type, binding] = [info & 0xf, info >> 4];
      if (!isWanted({ type, binding, other, sectionIndex })) continue;
      symbols.push({
        type,
        binding,
        other,
        sectionIndex,
        name: cString(names, this.parser.readUInt32(bytes, at)),
        section: this.sections[sectionIndex],
        value: this.readWord(bytes, at + symbolValue),
        size: this.readWord(bytes, at + symbolValue + word),
      });
    }
    return symbols;
  }

  readSegments(): Program[] {
    const { phoff, phnum, phentsize } = this.header;
    if (phoff === 0 || phnum === 0) return [];
    return this.readTable("the program table", phoff, phnum, phentsize, this.layout.program).map((entry) =>
      this.parser.parseProgram(entry, this.header, NO_BYTES),
    );
  }

  readDynamicTags({ offset, filesz }: Program): (readonly [tag: number, value: number])[] {
    const { word } = this.layout;
    const entries = split(this.input.read(offset, filesz, "the dynamic section"), 2 * word);
    const tags = entries.map((entry) => [this.readWord(entry, 0), this.readWord(entry, word)] as const);
    const end = tags.findIndex(([tag]) => tag === DT_NULL);
    return end < 0 ? tags : tags.slice(0, end);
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

  private readTable(what: string, offset: number, count: number, entrySize: number, leastSize: number): Buffer[] {
    if (entrySize < leastSize)
      throw this.input.corrupt(`corrupt ELF header: ${what} has entries of ${entrySize} bytes`);
    return split(this.input.read(offset, count * entrySize, what), entrySize);
  }

  private readWord(bytes: Buffer, at: number): number {
    return this.layout.word === 4 ? this.parser.readUInt32(bytes, at) : this.parser.readUInt64(bytes, at);
  }
}

function split(bytes: Buffer, size: number): Buffer[] {
  return Array.from({ length: Math.floor(bytes.length / size) }, (_, i) => bytes.subarray(i * size, (i + 1) * size));
}
