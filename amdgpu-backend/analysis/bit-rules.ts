// What integer instructions make of known bits. They only add precision: any other lanewise instruction has a uniform
// result if all its operands are uniform.
import type { Form, Mnemonic } from "../../ptx-frontend/forms.js";
import bitForms from "../../ptx-frontend/instructions/bits.js";
import compare from "../../ptx-frontend/instructions/compare.js";
import convert from "../../ptx-frontend/instructions/convert.js";
import integer from "../../ptx-frontend/instructions/integer.js";
import move from "../../ptx-frontend/instructions/move.js";
import { findType } from "../../ptx-frontend/types.js";
import type { Bits } from "./known-bits.js";
import * as known from "./known-bits.js";

/** Each operand is extended as its type says, and one that was left out is zero. The result may have bits to spare. */
type BitRule = (mnemonic: Mnemonic, a: Bits, b: Bits, c: Bits) => Bits | undefined;

const MOST_SHIFT = 64n;
const ONE = known.fixed(1n);

const product: BitRule = ({ opcode, modifiers }, a, b) =>
  modifiers.half === "hi" || opcode.endsWith("24") ? undefined : known.multiply(a, b);

const shift: BitRule = ({ opcode }, a, b) => {
  const amount = known.valueOf(b);
  if (amount === undefined) return undefined;
  return (opcode === "shl" ? known.shiftLeft : known.shiftRight)(a, amount < MOST_SHIFT ? amount : MOST_SHIFT);
};

/** `tid < 64` and `tid <= 63` ask only about the bits above a lane's. */
const comparison: BitRule = ({ modifiers: { test } }, a, b, c) => {
  const isBelow = (x: Bits, y: Bits): boolean => known.hidesVariation(x, y) || known.hidesVariation(y, known.not(x));
  if (c.varying !== 0n || test === "eq" || test === "ne") return undefined;
  const isStrict = test === "lt" || test === "ge" || test === "lo" || test === "hs";
  return (isStrict ? isBelow(a, b) : isBelow(b, a)) ? known.UNIFORM : undefined;
};

const RULES = new Map<Form, BitRule>(
  (
    [
      [bitForms.logic, ({ opcode }, a, b) => known[opcode as "and" | "or" | "xor"](a, b)],
      [bitForms.not, (_, a) => known.not(a)],
      [bitForms.shift, shift],
      [integer.add, ({ opcode }, a, b) => (opcode === "add" ? known.add(a, b) : known.add(a, known.not(b), 1n))],
      [integer.neg, (_, a) => known.add(known.not(a), ONE)],
      [integer.multiply, product],
      [
        integer.multiplyAdd,
        (mnemonic, a, b, c) => {
          const made = product(mnemonic, a, b, c);
          return made && known.add(made, c);
        },
      ],
      [
        integer.divide,
        ({ opcode }, a, b) =>
          opcode === "div" && a.possible >= 0n && b.ones > 0n && known.hidesVariation(a, b) ? known.UNIFORM : undefined,
      ],
      [
        integer.extreme,
        (_, a, b) => (a.varying || b.varying ? known.diverged(known.either(a, b)) : known.either(a, b)),
      ],
      [move.selp, (_, a, b, c) => (c.varying ? known.diverged(known.either(a, b)) : known.either(a, b))],
      [convert.integerToInteger, (_, a) => a],
      [compare.setp, comparison],
    ] satisfies [Form[], BitRule][]
  ).flatMap(([forms, rule]) => forms.map((form) => [form, rule] as const)),
);

export function applyBitRule(mnemonic: Mnemonic, [a, b, c]: readonly Bits[]): Bits | undefined {
  const { type: name = "", sat, relu } = mnemonic.modifiers;
  const type = findType(name);
  if (!a || !type || type.kind === "float" || type.lanes > 1 || sat || relu) return undefined;
  return RULES.get(mnemonic.form)?.(mnemonic, a, b ?? known.fixed(0n), c ?? known.fixed(0n));
}
