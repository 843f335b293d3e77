// Operands by type: half from the values at which instructions change their behaviour, half at random.
import { createHash } from "node:crypto";
import { bitsOf, FLOAT_FORMATS } from "../../dist/self-test/compare.js";

export { bitsOf, FLOAT_FORMATS };

/** A stream that depends only on `name` and CASE_SEED, so that adding a case changes no other. */
export class Random {
  #pool = Buffer.alloc(0);
  #refills = 0;

  constructor(name) {
    this.seed = `${process.env.CASE_SEED ?? ""}/${name}/`;
  }

  /** A BigInt of up to 64 bits. */
  bits(count) {
    if (this.#pool.length === 0) {
      this.#pool = createHash("shake128", { outputLength: 4096 })
        .update(this.seed + this.#refills++)
        .digest();
    }
    const word = this.#pool.readBigUInt64LE();
    this.#pool = this.#pool.subarray(8);
    return BigInt.asUintN(count, word);
  }

  below(bound) {
    return Number(this.bits(48)) % bound;
  }

  pick(list) {
    return list[this.below(list.length)];
  }
}

function integer(random, bits) {
  const near = () =>
    (1n << BigInt(random.pick([0, 7, 8, 15, 16, 23, 24, 31, 32, 63, bits - 1]))) + BigInt(random.below(3) - 1);
  const choices = [
    near,
    () => -near(),
    () => random.bits(1 + random.below(bits)),
    () => random.bits(bits),
    () => random.bits(bits),
  ];
  return BigInt.asUintN(bits, random.pick(choices)());
}

function float(random, [e, m]) {
  const [top, bias] = [2 ** e - 1, 2 ** (e - 1) - 1];
  const full = (1n << BigInt(m)) - 1n;
  const isEdge = random.below(2) === 0;
  const exponent = isEdge
    ? random.pick([0, 0, 1, 2, bias - 1, bias, bias + 1, top - 1, top])
    : random.pick([random.below(top), bias - 6 + random.below(13)]);
  const short = () => random.bits(m) & (full << BigInt(random.below(m)));
  const mantissa = random.pick(isEdge ? [0n, 0n, 1n, full, full - 1n, (full + 1n) / 2n] : [random.bits(m), short()]);
  return (((random.bits(1) << BigInt(e)) | BigInt(exponent)) << BigInt(m)) | mantissa;
}

/** The bits of one operand of a PTX type. */
export function operand(random, type) {
  const [, element, lanes] = /^(.*)x(\d)$/.exec(type) ?? [];
  if (element) {
    const width = BigInt(bitsOf(element));
    return Array.from({ length: lanes }, () => operand(random, element)).reduce((word, part) => (word << width) | part);
  }
  return type in FLOAT_FORMATS ? float(random, FLOAT_FORMATS[type]) : integer(random, bitsOf(type));
}

/** Sources that a placeholder can name, as in `$u32:amount`. */
export const SOURCES = {
  amount: (random, type) => (random.below(8) ? BigInt(random.below(70)) : operand(random, type)),
  lane: (random) => random.bits(5),
  random: (random, type) => random.bits(bitsOf(type)),
};
