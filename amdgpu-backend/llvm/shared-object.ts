// Writes a code object as the ELF shared object that HIP loads: LLVM's AMDGPU guide, "ELF Code Object". The sections and
// segments are those that lld would write, in the same order.
import { alignUp } from "../../support/align.js";
import { NT_AMDGPU_METADATA } from "./metadata.js";

/** In the order of the file. Those up to `.dynamic` are loaded. */
export const SECTION_ALIGNMENTS = {
  ".note": 4,
  ".dynsym": 8,
  ".hash": 4,
  ".dynstr": 1,
  ".rodata": 64,
  ".text": 256,
  ".dynamic": 8,
  ".symtab": 8,
  ".shstrtab": 1,
  ".strtab": 1,
};
export type SectionName = keyof typeof SECTION_ALIGNMENTS;

export interface Position {
  readonly section: SectionName;
  readonly offset: number;
}

export interface OutputSymbol extends Position {
  readonly name: string;
  readonly size: number;
  readonly isGlobal: boolean;
}

export interface Contents {
  /** `e_flags`, which name the target. */
  readonly flags: number;
  readonly metadata: Uint8Array;
  readonly text: Buffer;
  readonly rodata: Buffer;
  readonly symbols: readonly OutputSymbol[];
}

interface Section {
  readonly type: number;
  readonly flags: number;
  readonly size: number;
  /** It is called once every section has its address. */
  readonly content: () => Uint8Array;
  readonly link?: SectionName;
  readonly info?: number;
  readonly entrySize?: number;
}

const NAMES = Object.keys(SECTION_ALIGNMENTS) as SectionName[];
/** 64 bits, little-endian, AMD's HSA ABI in the version of code object 5. */
const IDENTITY = Buffer.from("7f454c46020101400300000000000000", "hex");
const [ET_DYN, EM_AMDGPU] = [3, 224];
const SHT = { progbits: 1, symtab: 2, strtab: 3, hash: 5, dynamic: 6, note: 7, dynsym: 11 };
const SHF = { write: 1, alloc: 2, execute: 4 };
const PT = { load: 1, dynamic: 2, note: 4, phdr: 6 };
const PF = { execute: 1, write: 2, read: 4 };
const DT = { null: 0, hash: 4, strtab: 5, symtab: 6, strsz: 10, syment: 11 };
const [STT_OBJECT, STT_FUNC, GLOBAL_BINDING, STV_PROTECTED] = [1, 2, 1 << 4, 3];
const BYTES = { header: 64, segment: 56, section: 64, symbol: 24, tag: 16, page: 4096 };
const SEGMENT_COUNT = 6;
/** A segment with other permissions starts in a page of its own, though the file has no gap there. */
const PAGES_SKIPPED: Partial<Record<SectionName, number>> = { ".text": 1, ".dynamic": 2 };

export class SharedObject {
  readonly bytes: Buffer;
  private readonly sections: Record<SectionName, Section>;
  private readonly offsets = {} as Record<SectionName, number>;

  constructor(contents: Contents) {
    this.sections = this.planSections(contents);
    let end = BYTES.header + SEGMENT_COUNT * BYTES.segment;
    for (const name of NAMES) {
      this.offsets[name] = alignUp(end, SECTION_ALIGNMENTS[name]);
      end = this.endOf(name);
    }
    const tableOffset = alignUp(end, 8);
    this.bytes = Buffer.alloc(tableOffset + (NAMES.length + 1) * BYTES.section);
    this.bytes.set(Buffer.concat([fileHeader(contents.flags, tableOffset), ...this.segmentHeaders()]));
    for (const name of NAMES) this.bytes.set(this.sections[name].content(), this.offsets[name]);
    this.bytes.set(Buffer.concat(this.sectionHeaders()), tableOffset + BYTES.section);
  }

  addressOf({ section, offset }: Position): number {
    return this.offsets[section] + (PAGES_SKIPPED[section] ?? 0) * BYTES.page + offset;
  }

  bytesAt({ section, offset }: Position): Buffer {
    return this.bytes.subarray(this.offsets[section] + offset);
  }

  private startOf(section: SectionName): number {
    return this.addressOf({ section, offset: 0 });
  }

  private endOf(section: SectionName): number {
    return this.offsets[section] + this.sections[section].size;
  }

  private planSections({ metadata, text, rodata, symbols }: Contents): Record<SectionName, Section> {
    const globals = symbols.filter(({ isGlobal }) => isGlobal);
    const all = [...symbols.filter(({ isGlobal }) => !isGlobal), ...globals];
    const [globalNames, allNames] = [globals.map(({ name }) => name), all.map(({ name }) => name)];
    return {
      ".note": fixed(SHT.note, SHF.alloc, metadataNote(metadata)),
      ".dynsym": { type: SHT.dynsym, flags: SHF.alloc, link: ".dynstr", ...this.symbolTable(globals) },
      ".hash": { ...fixed(SHT.hash, SHF.alloc, hashTable(globalNames)), link: ".dynsym", entrySize: 4 },
      ".dynstr": fixed(SHT.strtab, SHF.alloc, stringTable(globalNames)),
      ".rodata": fixed(SHT.progbits, SHF.alloc, rodata),
      ".text": fixed(SHT.progbits, SHF.alloc | SHF.execute, text),
      ".dynamic": { type: SHT.dynamic, flags: SHF.alloc | SHF.write, link: ".dynstr", ...this.dynamicTable() },
      ".symtab": { type: SHT.symtab, flags: 0, link: ".strtab", ...this.symbolTable(all) },
      ".shstrtab": fixed(SHT.strtab, 0, stringTable(NAMES)),
      ".strtab": fixed(SHT.strtab, 0, stringTable(allNames)),
    };
  }

  /** The local symbols must come first. */
  private symbolTable(symbols: readonly OutputSymbol[]): Omit<Section, "type" | "flags"> {
    const names = stringOffsets(symbols.map(({ name }) => name));
    const entry = (symbol: OutputSymbol, index: number): Buffer => {
      const info = (symbol.section === ".text" ? STT_FUNC : STT_OBJECT) | (symbol.isGlobal ? GLOBAL_BINDING : 0);
      const kind = [info, symbol.isGlobal ? STV_PROTECTED : 0, indexOf(symbol.section)];
      return pack("411288", names[index] ?? 0, ...kind, this.addressOf(symbol), symbol.size);
    };
    return {
      size: (symbols.length + 1) * BYTES.symbol,
      content: () => Buffer.concat([Buffer.alloc(BYTES.symbol), ...symbols.map(entry)]),
      info: 1 + symbols.filter(({ isGlobal }) => !isGlobal).length,
      entrySize: BYTES.symbol,
    };
  }

  private dynamicTable(): Omit<Section, "type" | "flags"> {
    const content = (): Buffer =>
      Buffer.concat([
        pack("88", DT.symtab, this.startOf(".dynsym")),
        pack("88", DT.syment, BYTES.symbol),
        pack("88", DT.strtab, this.startOf(".dynstr")),
        pack("88", DT.strsz, this.sections[".dynstr"].size),
        pack("88", DT.hash, this.startOf(".hash")),
        pack("88", DT.null, 0),
      ]);
    return { size: Object.keys(DT).length * BYTES.tag, content, entrySize: BYTES.tag };
  }

  private segmentHeaders(): Buffer[] {
    const segment = (
      type: number,
      flags: number,
      offset: number,
      address: number,
      size: number,
      align: number,
    ): Buffer => pack("44888888", type, flags, offset, address, address, size, size, align);
    const around = (name: SectionName, type: number, flags: number, align = SECTION_ALIGNMENTS[name]): Buffer =>
      segment(type, flags, this.offsets[name], this.startOf(name), this.sections[name].size, align);
    return [
      segment(PT.phdr, PF.read, BYTES.header, BYTES.header, SEGMENT_COUNT * BYTES.segment, 8),
      segment(PT.load, PF.read, 0, 0, this.endOf(".rodata"), BYTES.page),
      around(".text", PT.load, PF.read | PF.execute, BYTES.page),
      around(".dynamic", PT.load, PF.read | PF.write, BYTES.page),
      around(".dynamic", PT.dynamic, PF.read | PF.write),
      around(".note", PT.note, PF.read),
    ];
  }

  private sectionHeaders(): Buffer[] {
    const names = stringOffsets(NAMES);
    return NAMES.map((name, index) => {
      const { type, flags, size, link, info = 0, entrySize = 0 } = this.sections[name];
      const place = [flags & SHF.alloc ? this.startOf(name) : 0, this.offsets[name], size];
      const rest = [link ? indexOf(link) : 0, info, SECTION_ALIGNMENTS[name], entrySize];
      return pack("4488884488", names[index] ?? 0, type, flags, ...place, ...rest);
    });
  }
}

function fileHeader(flags: number, sectionTable: number): Buffer {
  const start = pack("2248884", ET_DYN, EM_AMDGPU, 1, 0, BYTES.header, sectionTable, flags);
  const tables = [BYTES.segment, SEGMENT_COUNT, BYTES.section, NAMES.length + 1, indexOf(".shstrtab")];
  return Buffer.concat([IDENTITY, start, pack("222222", BYTES.header, ...tables)]);
}

function indexOf(section: SectionName): number {
  return NAMES.indexOf(section) + 1;
}

function fixed(type: number, flags: number, bytes: Uint8Array): Section {
  return { type, flags, size: bytes.length, content: () => bytes };
}

/** Little-endian numbers, with a digit of `widths` for the bytes of each. None needs more than 32 bits. */
function pack(widths: string, ...numbers: number[]): Buffer {
  const bytes = Buffer.alloc(8 * numbers.length);
  let end = 0;
  numbers.forEach((number, index) => {
    const width = Number(widths[index]);
    bytes.writeUIntLE(number, end, Math.min(width, 4));
    end += width;
  });
  return bytes.subarray(0, end);
}

function metadataNote(metadata: Uint8Array): Buffer {
  const owner = "AMDGPU\0";
  const header = pack("444", owner.length, metadata.length, NT_AMDGPU_METADATA);
  const padded = (bytes: Uint8Array): Buffer => Buffer.concat([bytes], alignUp(bytes.length, 4));
  return Buffer.concat([header, padded(Buffer.from(owner)), padded(metadata)]);
}

function stringTable(strings: readonly string[]): Buffer {
  return Buffer.from(`\0${strings.join("\0")}\0`, "latin1");
}

function stringOffsets(strings: readonly string[]): number[] {
  let end = 1;
  return strings.map(({ length }) => (end += length + 1) - length - 1);
}

/** The System V ABI, "Hash Table". With one bucket, every name hashes to one chain of all the symbols. */
function hashTable({ length }: readonly string[]): Buffer {
  const chain = Array.from({ length: length + 1 }, (_, symbol) => Math.max(0, symbol - 1));
  return Buffer.concat([1, chain.length, length, ...chain].map((word) => pack("4", word)));
}
