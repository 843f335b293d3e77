// How NVIDIA spreads matrices over a warp. Every shape is made of the same two pieces, with g = lane / 4, t = lane % 4:
//
//   a factor's register     word t of the next four along k, of row g of A or column g of B, in a band of eight
//   two sums                row g and columns 2t and 2t + 1 of the 8 by 8 block where two bands meet
//
// Sums are listed by B's bands, then by A's. wmma's layouts are not documented; these are sm_80's and sm_90's.
import type { Modifiers } from "../../../ptx-frontend/forms.js";
import { parseShape, registersFor } from "../../../ptx-frontend/matrix-shapes.js";
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { f16, f32, i32, i8, type Value, vector } from "../../llvm/ir/values.js";
import { widenSmall } from "../float/small-floats.js";

export interface Factor {
  /** The PTX type of its elements. */
  readonly type: string;
  /** For each band, its registers in the order of k. */
  readonly bands: readonly (readonly Value[])[];
}

export interface Product {
  /** Its bands are the rows of the sums. */
  readonly left: Factor;
  readonly right: Factor;
}

/** Where a factor's register belongs. */
export interface FragmentPosition {
  readonly band: number;
  readonly step: number;
}

/** m8n32k16 is m32n8k16 with A and B exchanged, and so with its sums transposed. */
export function isTransposed({ shape }: Modifiers): boolean {
  return shape === "m8n32k16";
}

/** The place of each register of A or B, without the repeats that fill an f16 fragment of wmma. */
export function positionsOf(modifiers: Modifiers, matrix: "a" | "b", type: string): FragmentPosition[] {
  const { m, n, k } = parseShape(modifiers.shape);
  const bands = (matrix === "a" ? m : n) / 8;
  const steps = registersFor(8 * k, type) / (modifiers.sparse && matrix === "a" ? 2 : 1);
  // The left factor's bands alternate in pairs.
  const together = (matrix === "a") !== isTransposed(modifiers) ? Math.min(bands, 2) : 1;
  return range(bands * steps).map((index) => ({
    band: (index % together) + together * Math.floor(index / together / steps),
    step: Math.floor(index / together) % steps,
  }));
}

export function productOf(modifiers: Modifiers, a: readonly Value[], b: readonly Value[]): Product {
  const factor = (matrix: "a" | "b", registers: readonly Value[], type = "f16"): Factor => {
    const bands: Value[][] = [];
    positionsOf(modifiers, matrix, type).forEach(({ band }, index) => (bands[band] ??= []).push(at(registers, index)));
    return { type, bands };
  };
  const [left, right] = [factor("a", a, modifiers.atype), factor("b", b, modifiers.btype)];
  return isTransposed(modifiers) ? { left: right, right: left } : { left, right };
}

/** A word's elements in the type that they are `multipliedAs`, in an order that is the same for A and B. */
export function widenWord(ir: Builder, word: Value, type: string): Value[] {
  if (multipliedAs(type) === type) return [word];
  if (multipliedAs(type) === "f16") return ir.unpack(widenSmall(ir, ir.bitcast(word, vector(i8, 4)), type), i32);
  const nibbles = [word, ir.lshr(word, 4)].map((half) => ir.and(half, 0x0f0f0f0f));
  if (type === "u4") return nibbles;
  return nibbles.map((bytes) => ir.xor(ir.add(ir.xor(bytes, 0x08080808), 0x78787878), 0x80808080));
}

/** An accumulator's registers as one value for each sum. Sums of f16 are kept in f32. */
export function unpackSums(ir: Builder, registers: readonly Value[], type: string | undefined): readonly Value[] {
  if (type !== "f16") return registers;
  return registers.flatMap((register) => ir.unpack(register, f16)).map((half) => ir.cast("fpext", half, f32));
}

export function packSums(ir: Builder, sums: readonly Value[], type: string | undefined): readonly Value[] {
  if (type !== "f16") return sums;
  const halves = sums.map((sum) => ir.cast("fptrunc", sum, f16));
  return range(sums.length / 2).map((index) => ir.concatenate(halves.slice(2 * index, 2 * index + 2)));
}
