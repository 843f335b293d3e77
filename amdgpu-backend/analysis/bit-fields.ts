// Follows a few bits of a word back to where they were made, through what only moves and masks them.
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import bits from "../../ptx-frontend/instructions/bits.js";
import convert from "../../ptx-frontend/instructions/convert.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import type { Point } from "../mir/cfg.js";
import type { Definition, DefUse } from "../mir/def-use.js";
import { copiedOperand } from "../mir/operands.js";

/** The value `((source >> offset) & mask) | ones`. It is a constant if the mask is 0. */
export interface Field {
  readonly source: Operand;
  readonly offset: number;
  readonly mask: number;
  readonly ones: number;
}

const MOST_STEPS = 12;

export function fieldOf(source: Operand, offset: number, mask: number): Field {
  return folded({ source, offset, mask, ones: 0 });
}

export function isWithinByte({ offset, mask }: Field): boolean {
  return mask >>> (8 - (offset % 8)) === 0;
}

/** A `prmt` whose selector is its third operand as it stands. */
export function isPlainPermute({ mnemonic }: Instruction): boolean {
  return bits.prmt.includes(mnemonic.form) && !mnemonic.modifiers.mode;
}

/** Every operand that it gives can be read at one point, where it has the same value as at the instruction it came from. */
export class BitFields {
  constructor(
    readonly defUse: DefUse,
    private readonly point: Point,
  ) {}

  /** The same value, by its earliest source. With `isUnmasked`, it goes no further than a source that has it as it is. */
  trace(start: Field, isUnmasked = false): Field {
    let field = start;
    for (let steps = 0; steps < MOST_STEPS && field.mask !== 0; steps++) {
      const instruction = this.repeatable(field.source);
      const earlier = instruction && this.before(instruction, field);
      if (!earlier || (isUnmasked && earlier.mask !== 0 && earlier.mask !== start.mask)) break;
      field = folded(earlier);
    }
    return field;
  }

  definitionOf(operand: Operand, point = this.point): Definition | undefined {
    return operand.kind === "register" ? this.defUse.certainDefinition(operand, point) : undefined;
  }

  /** The instruction that wrote an operand, if its sources are words that still hold what they held then. */
  repeatable(operand: Operand): Instruction | undefined {
    const definition = this.definitionOf(operand);
    const instruction = definition?.statement;
    if (instruction?.kind !== "instruction") return undefined;
    const lasts = (source: Operand): boolean =>
      source.kind === "register"
        ? source.type.bits <= 32 && this.defUse.isWrittenOnce(source) && !!this.definitionOf(source, definition)
        : source.kind === "integer";
    return instruction.sources.every(lasts) ? instruction : undefined;
  }

  /** As it stands, or by way of one `mov`. */
  constantOf(operand: Operand | undefined): number | undefined {
    const statement = operand && this.definitionOf(operand)?.statement;
    const copied = statement ? copiedOperand(statement) : operand;
    return copied?.kind === "integer" ? wordOf(copied.value) : undefined;
  }

  /** A field of an instruction's result, as one of a source. */
  private before(instruction: Instruction, field: Field): Field | undefined {
    const { form, opcode, modifiers } = instruction.mnemonic;
    const [a, b, c] = instruction.sources;
    if (!a) return undefined;
    const { offset, mask, ones } = field;
    const same = { source: a, offset, mask, ones };
    if (copiedOperand(instruction)) return same;
    if (convert.integerToInteger.includes(form) && !modifiers.sat) {
      const narrowed = extendedFrom(same, modifiers.to);
      return narrowed && extendedFrom(narrowed, modifiers.type);
    }
    if (isPlainPermute(instruction)) {
      const selectors = isWithinByte(field) ? this.constantOf(c) : undefined;
      const byte = selectors === undefined ? 8 : (selectors >> (4 * (offset >> 3))) & 15;
      return b && byte < 8
        ? { source: byte < 4 ? a : b, offset: 8 * (byte % 4) + (offset % 8), mask, ones }
        : undefined;
    }
    const constant = this.constantOf(b);
    if (constant === undefined || modifiers.type === "pred") return undefined;
    const set = (constant >>> offset) & mask;
    if (opcode === "and") return { source: a, offset, mask: set, ones };
    if (opcode === "or") return { source: a, offset, mask: mask & ~set, ones: ones | set };
    if (!bits.shift.includes(form) || constant >>> 0 >= 32) return undefined;
    if (opcode === "shl") return constant <= offset ? { source: a, offset: offset - constant, mask, ones } : undefined;
    return extendedFrom({ source: a, offset: offset + constant, mask, ones }, modifiers.type);
  }
}

function wordOf(value: bigint): number {
  return Number(BigInt.asIntN(32, value));
}

function folded(field: Field): Field {
  const { source, offset, mask, ones } = field;
  if (source.kind !== "integer" || mask === 0) return field;
  return { source, offset: 0, mask: 0, ones: ones | ((wordOf(source.value) >>> offset) & mask) };
}

/** Drops the bits that lie beyond a type, unless they are copies of its sign. */
function extendedFrom({ source, offset, mask, ones }: Field, typeName: string | undefined): Field | undefined {
  const type = typeNamed(typeName);
  const inside = mask & (2 ** Math.max(Math.min(type.bits, 32) - offset, 0) - 1);
  return inside === mask || type.kind !== "signed" ? { source, offset, mask: inside, ones } : undefined;
}
