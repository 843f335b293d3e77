// Takes apart the object that LLVM makes of one kernel, into plain data for the linker.
import { PtxError, REPORT_IT } from "../../support/diagnostic.js";
import type { ElfFile, ElfSymbol } from "../../support/elf.js";
import { ENVIRONMENT_SYMBOL } from "../interface.js";
import { openObject } from "./code-object.js";
import type { Place, Relocatable, Relocation } from "./interface.js";
import { readMetadata } from "./metadata.js";

/** LLVM's AMDGPU guide, "Relocation Records". Each is the distance from the place to the symbol, or half of that. */
const RELOCATION_TYPES: Readonly<Record<number, Relocation["type"]>> = { 5: "rel64", 10: "rel32-lo", 11: "rel32-hi" };
const RELOCATION_BYTES = 24;
const FLAGS_OFFSET = 48;
const [STT_OBJECT, STT_FUNC] = [1, 2];
const STB_GLOBAL = 1;

type Section = ElfFile["sections"][number];

/** Throws `PtxError` for what the linker could not handle. */
export function readRelocatable(bytes: Uint8Array): Relocatable {
  const elf = openObject(bytes);
  const loaded = elf.sections.filter(({ flags, type }) => flags.alloc && type !== "note");
  if (loaded.some(({ flags }) => flags.write)) throw linkError("the code has a writable section");
  const placeOf = ({ name, section, value }: ElfSymbol): Place => {
    if (!section || !loaded.includes(section)) throw linkError(`undefined symbol: ${name}`);
    return { section: loaded.indexOf(section), offset: value };
  };
  const symbols = elf.readSymbols(() => true);

  function relocationsIn(table: Section): Relocation[] {
    const entries = elf.readContent(table, "relocations");
    return Array.from({ length: entries.length / RELOCATION_BYTES }, (_, index) => {
      const entry = entries.subarray(index * RELOCATION_BYTES);
      const type = RELOCATION_TYPES[entry.readUInt32LE(8)];
      const symbol = symbols[entry.readUInt32LE(12)] as ElfSymbol;
      const to = symbol.name === ENVIRONMENT_SYMBOL ? undefined : placeOf(symbol);
      if (!type) throw linkError(`a relocation of type ${entry.readUInt32LE(8)} is not supported`);
      const at = placeOf({ ...symbol, section: elf.sections[table.info], value: entry.readUInt32LE(0) });
      return { type, at, to, addend: Number(entry.readBigInt64LE(16)) };
    });
  }

  return {
    flags: Buffer.from(bytes.subarray(FLAGS_OFFSET, FLAGS_OFFSET + 4)).readUInt32LE(),
    sections: loaded.map((section) => ({
      isCode: section.flags.execinstr === true,
      bytes: elf.readContent(section, "a section"),
    })),
    symbols: symbols
      .filter(({ type, sectionIndex }) => (type === STT_OBJECT || type === STT_FUNC) && sectionIndex !== 0)
      .map((each) => ({ name: each.name, ...placeOf(each), size: each.size, isGlobal: each.binding === STB_GLOBAL })),
    relocations: elf.sections.filter(({ type }) => type === "rela").flatMap(relocationsIn),
    metadata: readMetadata(elf),
  };
}

function linkError(message: string): PtxError {
  return new PtxError({ code: "link-error", message, remedy: REPORT_IT });
}
