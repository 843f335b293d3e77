// Links kernels into one code object, and gives each its name. LLVM compiles every kernel under the same name, so one
// result serves all that differ in nothing else. lld could not rename the metadata, and takes longer to start than
// LLVM takes for a small kernel.
import { alignUp } from "../../support/align.js";
import { ENVIRONMENT_SYMBOL, KERNEL_SYMBOL } from "../interface.js";
import type { Place, Relocatable, Relocation } from "./interface.js";
import { joinMetadata, withStringReplaced } from "./metadata.js";
import { type Position, SECTION_ALIGNMENTS, type SectionName, SharedObject } from "./shared-object.js";

export interface LinkInput {
  readonly name: string;
  readonly object: Relocatable;
  /** The slots of the environment that its code reads. */
  readonly environment: readonly number[];
}

/** Joins pieces of one kind into a section. */
class OutputSection {
  private readonly pieces: (readonly [offset: number, bytes: Uint8Array])[] = [];
  private size = 0;

  constructor(private readonly name: SectionName) {}

  add(bytes: Uint8Array): Position {
    const offset = alignUp(this.size, SECTION_ALIGNMENTS[this.name]);
    this.pieces.push([offset, bytes]);
    this.size = offset + bytes.length;
    return { section: this.name, offset };
  }

  join(): Buffer {
    const joined = Buffer.alloc(this.size);
    for (const [offset, bytes] of this.pieces) joined.set(bytes, offset);
    return joined;
  }
}

export function link(inputs: readonly [LinkInput, ...LinkInput[]]): Uint8Array {
  const [text, rodata] = [new OutputSection(".text"), new OutputSection(".rodata")];
  const placed = inputs.map((input) => {
    const starts = input.object.sections.map(({ isCode, bytes }) => (isCode ? text : rodata).add(bytes));
    const locate = ({ section, offset }: Place): Position => {
      const start = starts[section] as Position;
      return { section: start.section, offset: start.offset + offset };
    };
    return { ...input, locate };
  });
  const symbols = placed.flatMap(({ name, object, locate }) =>
    object.symbols.map((each) => ({ ...each, ...locate(each), name: renamed(each.name, name) })),
  );
  const table = environmentTable(inputs.flatMap(({ environment }) => environment));
  const environment = rodata.add(table);
  if (table.length > 0) symbols.push({ name: ENVIRONMENT_SYMBOL, ...environment, size: table.length, isGlobal: true });

  const output = new SharedObject({
    flags: inputs[0].object.flags,
    metadata: joinMetadata(inputs.map(renamedMetadata)),
    text: text.join(),
    rodata: rodata.join(),
    symbols,
  });
  for (const { object, locate } of placed) {
    for (const { type, at, to, addend } of object.relocations) {
      const distance = output.addressOf(to ? locate(to) : environment) + addend - output.addressOf(locate(at));
      relocate(output.bytesAt(locate(at)), type, BigInt(distance));
    }
  }
  return output.bytes;
}

/** The stand-in name may have a suffix, such as a descriptor's. */
function renamed(symbol: string, kernel: string): string {
  return symbol.startsWith(KERNEL_SYMBOL) ? kernel + symbol.slice(KERNEL_SYMBOL.length) : symbol;
}

/** It ends at the last slot in use, and marks each so that the shim prepares no more than it must. */
function environmentTable(slots: readonly number[]): Uint8Array {
  const table = new Uint8Array(8 * (Math.max(-1, ...new Set(slots)) + 1));
  for (const slot of slots) table[8 * slot] = 1;
  return table;
}

function renamedMetadata({ name, object: { symbols, metadata } }: LinkInput): Buffer {
  const globals = symbols.filter(({ isGlobal }) => isGlobal);
  return globals.reduce(
    (bytes, symbol) => withStringReplaced(bytes, symbol.name, renamed(symbol.name, name)),
    metadata,
  );
}

function relocate(place: Buffer, type: Relocation["type"], distance: bigint): void {
  if (type === "rel64") place.writeBigInt64LE(distance);
  else place.writeUInt32LE(Number(BigInt.asUintN(32, type === "rel32-hi" ? distance >> 32n : distance)));
}
