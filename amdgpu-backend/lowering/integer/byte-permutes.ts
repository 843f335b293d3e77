// `prmt` as v_perm_b32. PTX selects each byte with a nibble and AMD with a byte, so a selector that varies must be spread.
// Where its nibbles came from tells how to do that with least work.
import type { Operand } from "../../../ptx-frontend/index.js";
import { typeNamed } from "../../../ptx-frontend/types.js";
import { at } from "../../../support/collections.js";
import { BitFields, type Field, fieldOf, isPlainPermute, isWithinByte } from "../../analysis/bit-fields.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { type Argument, constant, i1, i32, i64, int, type Value } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { readOperand } from "../operands.js";

/** The selectors that each mode of prmt stands for, by the low two bits of its third operand. */
const MODES: Partial<Record<string, bigint>> = {
  f4e: 0x6543_5432_4321_3210n,
  b4e: 0x0123_7012_6701_5670n,
  rc8: 0x3333_2222_1111_0000n,
  ecl: 0x3333_3222_3211_3210n,
  ecr: 0x3210_2210_1110_0000n,
  rc16: 0x3232_1010_3232_1010n,
};

const PLACES = [0, 1, 2, 3];
/** The bit of PTX's selector that asks for a byte's sign. */
const SIGN = 8;
const IN_PLACE = 0x03020100;
/** A table of 8 bytes is one `prmt`, and each further level doubles it. */
const MOST_LEVELS = 3;

export function permute(context: InstructionContext): Value {
  const { ir, fn, modifiers, a, b, c } = context;
  const table = MODES[modifiers.mode ?? ""];
  if (table !== undefined) {
    const nibbles = ir.resize(ir.lshr(table, ir.resize(ir.shl(ir.and(c, 3), 4), i64)), i32);
    return perm(ir, b, a, ir.and(nibblesAsBytes(ir, nibbles), 0x07070707));
  }
  const words = new Words(fn);
  const [low, high] = [context.operand(0), context.operand(1)];
  if (c.constant === undefined) {
    const selectors = words.selectors(PLACES.map((place) => words.nibble(context.operand(2), place)));
    return selectors ? perm(ir, b, a, selectors) : withSigns(ir, [a, b], c);
  }
  const nibbles = PLACES.map((place) => (Number(c.constant) >> (4 * place)) & 15);
  if (nibbles.some((nibble) => nibble & SIGN)) return signsOfOneWord(ir, [a, b], nibbles) ?? withSigns(ir, [a, b], c);
  const bytes = nibbles.map((nibble) => words.byte(nibble < 4 ? low : high, nibble % 4));
  return words.fromLoads(bytes) ?? words.fromLookups(bytes, 1) ?? perm(ir, b, a, packed(nibbles));
}

/** One byte of a `prmt` whose selector varies. */
interface Lookup {
  readonly low: Operand;
  readonly high: Operand;
  readonly selector: Field;
}

/** Builds a word from four fields, for the current statement. What it has looked through is left for LLVM to delete. */
class Words {
  private readonly ir: Builder;
  private readonly fields: BitFields;

  constructor(private readonly fn: FunctionContext) {
    this.ir = fn.ir;
    this.fields = new BitFields(fn.mir.defUse, { block: fn.block, index: fn.index });
  }

  byte(word: Operand, place: number): Field {
    return this.fields.trace(fieldOf(word, 8 * place, 0xff), true);
  }

  nibble(word: Operand, place: number): Field {
    return this.fields.trace(fieldOf(word, 4 * place, 0xf));
  }

  /** AMD's selectors for these of PTX's, unless one may ask for a sign, or their sources are too irregular. */
  selectors(nibbles: readonly Field[]): Value | undefined {
    const { ir } = this;
    if (nibbles.some(({ mask, ones }) => (mask | ones) & SIGN) || !nibbles.every(isWithinByte)) return undefined;
    const ones = packed(nibbles.map((nibble) => nibble.ones));
    const varying = nibbles.filter(({ mask }) => mask !== 0);
    if (varying.length === 0) return constant(i32, ones);
    const shift = Math.min(...varying.map(({ offset }) => offset % 8));
    const isUpper = ({ offset }: Field): boolean => offset % 8 !== shift;
    if (varying.some(({ offset }) => offset % 4 !== shift % 4)) return undefined;

    const bytes = nibbles.map(({ source, offset, mask }) => fieldOf(source, offset & ~7, mask && 0xff));
    const isOneWord = varying.every(({ source }) => source === at(varying, 0).source);
    const word = isOneWord ? this.read(at(varying, 0).source) : this.gather(bytes);
    const choices = nibbles.map((nibble, place) => {
      if (nibble.mask === 0) return place;
      return (isOneWord ? nibble.offset >> 3 : place) + (isUpper(nibble) ? 4 : 0);
    });
    const spread = permuted(ir, varying.some(isUpper) ? ir.lshr(word, 4) : word, word, choices);
    return ir.or(ir.and(ir.lshr(spread, shift), packed(nibbles.map(({ mask }) => mask))), ones);
  }

  /** Bytes that were loaded one by one are joined by shifts, in which LLVM can see a single wide load. */
  fromLoads(bytes: readonly Field[]): Value | undefined {
    const { ir } = this;
    const isLoaded = ({ source, offset, mask }: Field): boolean => {
      const statement = this.fields.definitionOf(source)?.statement;
      const mnemonic = statement?.kind === "instruction" ? statement.mnemonic : undefined;
      return mask === 0 || (offset === 0 && mnemonic?.opcode === "ld" && typeNamed(mnemonic.modifiers.type).bits === 8);
    };
    if (!bytes.every(isLoaded)) return undefined;
    const placed = bytes.map(({ source, mask, ones }, place) =>
      ir.shl(mask === 0 ? ones : ir.and(this.read(source), 0xff), 8 * place),
    );
    return placed.reduce((word, byte) => ir.or(word, byte));
  }

  /**
   * Bytes that were looked up in one order and are wanted in another are looked up in that other order. It pays where
   * their selectors then stand a byte apart, and so need no spreading.
   */
  fromLookups(bytes: readonly Field[], level: number): Value | undefined {
    const lookups = level > MOST_LEVELS ? [] : bytes.flatMap((byte) => this.lookupOf(byte) ?? []);
    const [first] = lookups;
    if (!first || lookups.length < bytes.length) return undefined;
    const nibbles = lookups.map(({ selector }) => selector);
    if (nibbles.some(({ offset, mask }) => mask === 0 || offset % 8 !== first.selector.offset % 8)) return undefined;

    if (lookups.every(({ low, high }) => this.isSame(low, first.low) && this.isSame(high, first.high))) {
      const selectors = this.selectors(nibbles);
      return selectors && perm(this.ir, this.read(first.high), this.read(first.low), selectors);
    }
    // Otherwise each must choose only between two words, at a fixed place.
    if (nibbles.some(({ mask }) => mask & 3)) return undefined;
    const selectors = this.selectors(nibbles.map((nibble, place) => ({ ...nibble, ones: (nibble.ones & ~3) | place })));
    const side = (name: "low" | "high"): Value => {
      const chosen = lookups.map((lookup) => this.byte(lookup[name], lookup.selector.ones & 3));
      return this.fromLookups(chosen, level + 1) ?? this.gather(chosen);
    };
    return selectors && perm(this.ir, side("high"), side("low"), selectors);
  }

  /** Not if the result has other uses than `prmt`, for which it would have to be computed as well. */
  private lookupOf({ source, offset, mask }: Field): Lookup | undefined {
    const instruction = mask !== 0 && offset % 8 === 0 ? this.fields.repeatable(source) : undefined;
    if (!instruction || !isPlainPermute(instruction) || source.kind !== "register") return undefined;
    const uses = this.fields.defUse.usesOf(source);
    if (
      uses.length > 2 ||
      !uses.every(({ statement }) => statement.kind === "instruction" && isPlainPermute(statement))
    )
      return undefined;
    const { sources } = instruction;
    return { low: at(sources, 0), high: at(sources, 1), selector: this.nibble(at(sources, 2), offset / 8) };
  }

  private isSame(a: Operand, b: Operand): boolean {
    const value = this.fields.constantOf(a);
    return a === b || (value !== undefined && value === this.fields.constantOf(b));
  }

  /** Any four bytes. */
  private gather(bytes: readonly Field[]): Value {
    const { ir } = this;
    const loaded = this.fromLoads(bytes);
    if (loaded) return loaded;
    let word = constant(i32, packed(bytes.map(({ ones }) => ones)));
    for (const source of new Set(bytes.flatMap(({ source, mask }) => (mask === 0 ? [] : source)))) {
      const isHere = (byte: Field): boolean => byte.source === source && byte.mask !== 0;
      const whole = this.read(source);
      const wanted = bytes.filter(isHere);
      // A byte that was traced through a shift may straddle two of its source.
      for (const shift of new Set(wanted.map(({ offset }) => offset % 8))) {
        const choices = bytes.map((byte, place) =>
          isHere(byte) && byte.offset % 8 === shift ? 4 + (byte.offset >> 3) : place,
        );
        word = permuted(ir, ir.lshr(whole, shift), word, choices);
      }
    }
    return word;
  }

  private read(operand: Operand): Value {
    const { fn } = this;
    if (operand.kind !== "register") return readOperand(fn, operand, typeNamed("b32"));
    return this.ir.resize(fn.read(operand, int(operand.type.bits)), i32);
  }
}

/** For a constant selector that wants signs, of one word's bytes. Packed saturating arithmetic is made of these. */
function signsOfOneWord(ir: Builder, [a, b]: readonly [Value, Value], nibbles: readonly number[]): Value | undefined {
  const words = new Set(nibbles.map((nibble) => (nibble & 4 ? b : a)));
  const [word] = words;
  if (!word || words.size > 1) return undefined;
  // Selectors 8 to 11 give the signs of odd bytes, so the shifted word brings those of the even ones.
  const choose = (nibble: number): number =>
    nibble < SIGN ? 4 + (nibble & 3) : 8 + 2 * (nibble & 1) + ((nibble >> 1) & 1);
  return perm(ir, word, ir.shl(word, 8), packed(nibbles.map(choose)));
}

function withSigns(ir: Builder, [a, b]: readonly [Value, Value], nibbles: Value): Value {
  const selectors = nibblesAsBytes(ir, nibbles);
  const bytes = perm(ir, b, a, ir.and(selectors, 0x07070707));
  const signBits = ir.and(nibbles, 0x8888);
  // Selectors 8 to 11 give the signs of bytes 1, 3, 5 and 7.
  const signs = perm(ir, bytes, ir.shl(bytes, 8), 0x0b090a08);
  const signed = perm(ir, signs, bytes, ir.or(ir.lshr(ir.and(selectors, 0x08080808), 1), IN_PLACE));
  // LLVM may see that those bits are clear where we do not. Either way, this test is gone before any code is made.
  const wantsNoSign = ir.and(ir.intrinsic(i1, "is.constant", signBits), ir.icmp("eq", signBits, 0));
  return ir.select(wantsNoSign, bytes, signed);
}

/** v_perm_b32 takes a byte for each selector, and its high word first. */
function perm(ir: Builder, high: Value, low: Value, selectors: Argument): Value {
  return ir.intrinsic(i32, "amdgcn.perm", high, low, selectors);
}

/** The same for constant selectors, which may take one of the words whole. */
function permuted(ir: Builder, high: Value, low: Value, choices: readonly number[]): Value {
  if (choices.every((choice, place) => choice === place)) return low;
  return choices.every((choice, place) => choice === 4 + place) ? high : perm(ir, high, low, packed(choices));
}

function packed(bytes: readonly number[]): number {
  return bytes.reduce((word, byte, place) => word | (byte << (8 * place)), 0);
}

/** The four lowest, each in the lower half of a byte. The upper halves may hold anything. */
function nibblesAsBytes(ir: Builder, nibbles: Value): Value {
  if (nibbles.constant === undefined) return perm(ir, ir.lshr(nibbles, 4), nibbles, 0x05010400);
  return constant(i32, packed(PLACES.map((place) => (Number(nibbles.constant) >> (4 * place)) & 15)));
}
