// Floating-point operands that make a result hard to round: ties, cancellation, and the ends of the range.
import { bitsOf, FLOAT_FORMATS, operand } from "./operands.js";

/** Makes floats of one format. A significand includes its leading one. */
class Floats {
  constructor(random, type) {
    const [e, m] = FLOAT_FORMATS[type];
    Object.assign(this, { random, type, m, e, bias: 2 ** (e - 1) - 1, unit: 1n << BigInt(m) });
  }

  between(low, high) {
    return low + this.random.below(high - low + 1);
  }

  /** Random bits, then often a run of zeros or ones, which puts it on or beside a tie of some narrower format. */
  significand() {
    const { random, m, unit } = this;
    const cut = BigInt(random.pick([0, random.below(m + 1), m - Math.min(m, random.pick([0, 2, 3, 4, 8, 11, 24]))]));
    return unit | BigInt.asUintN(m, ((random.bits(m) >> cut) << cut) + BigInt(random.pick([0, 0, 1, -1])));
  }

  /** The float nearest below `significand`, scaled into the binade of 2^exponent, then moved by `nudge` places. */
  make(significand, exponent, nudge = 0, sign = this.random.bits(1)) {
    const { m, e, bias } = this;
    const field = Math.min(exponent + bias, 2 * bias);
    const excess = significand.toString(2).length - 1 - m + Math.max(0, 1 - field);
    const size = (BigInt(Math.max(0, field - 1)) << BigInt(m)) + (significand >> BigInt(excess)) + BigInt(nudge);
    return (sign << BigInt(e + m)) | (size < 0n ? 0n : size);
  }

  /** Where a result is to land. */
  resultExponent() {
    const { bias, m } = this;
    return this.random.pick([-bias, 1 - bias, this.between(-bias - m - 2, 2 * m - bias), bias, this.between(-6, 6)]);
  }

  /** Exponents for two factors. */
  split(total) {
    const first = this.between(Math.max(1 - this.bias, total - this.bias), Math.min(this.bias, total + this.bias));
    return [first, total - first];
  }
}

const RELATIONS = {
  sum(floats) {
    const { random, m } = floats;
    const [first, exponent] = [floats.significand(), floats.resultExponent()];
    const gap = random.pick([0, 0, 1, m, m + 1, m + 2, random.below(3 * m)]);
    const second = floats.make(random.pick([first, floats.significand()]), exponent - gap, floats.between(-1, 1));
    const pair = [floats.make(first, exponent), second];
    return random.below(2) ? pair : pair.reverse();
  },
  /** Two factors and an addend. */
  product(floats) {
    const { random, m, unit } = floats;
    const first = floats.significand();
    const second = random.below(3)
      ? floats.significand()
      : (2n * unit * unit - 1n) / first + random.bits(1) * BigInt(first > unit + 1n);
    const exponent = floats.resultExponent();
    const [left, right] = floats.split(exponent);
    const carry = Number(first * second >= 2n * unit * unit);
    const addend = random.pick([
      () => floats.make(first * second, exponent + carry, floats.between(-1, 1)),
      () => floats.make(floats.significand(), exponent + floats.between(-2 * m - 3, m + 3)),
      () => floats.make(unit, 1 - floats.bias, random.bits(1)),
      () => floats.make(unit, -3 * floats.bias),
    ]);
    return [floats.make(first, left), floats.make(second, right), addend()];
  },
  quotient(floats) {
    const [divisor, result] = [floats.significand(), floats.significand()];
    const [top, bottom] = floats.split(floats.resultExponent());
    return [floats.make(divisor * result, top, floats.between(-1, 1)), floats.make(divisor, -bottom)];
  },
  square(floats) {
    return [floats.make(floats.significand() ** 2n, floats.resultExponent(), floats.between(-1, 1), 0n)];
  },
  /** For a conversion: around the limits of every narrower float and integer. */
  narrowed(floats) {
    const limit = floats.random.pick([-149, -133, -127, -127, -24, -15, -8, -2, 1, 4, 7, 15, 23, 31, 52, 63, 127]);
    return [floats.make(floats.significand(), limit + floats.random.pick([0, 0, floats.between(-3, 3)]))];
  },
  /** Within the range for which the manual bounds the error of sin and cos most tightly. */
  angle(floats) {
    return [floats.make(floats.significand(), floats.between(-8, 1))];
  },
};

/** The source that starts a group of related operands, and `next`, which gives the rest in turn. */
function relatedSources() {
  let pending = [];
  const start = (name) => (random, type) => {
    const [, element, lanes = 1] = /^(.*?)(?:x(\d))?$/.exec(type);
    const isPlain = () => name !== "angle" && random.below(4) === 0;
    const lane = () =>
      isPlain() ? [0, 1, 2].map(() => operand(random, element)) : RELATIONS[name](new Floats(random, element));
    const join = (low, high) => low.map((bits, index) => bits | ((high[index] ?? 0n) << BigInt(bitsOf(element))));
    pending = Array.from({ length: lanes }, lane).reduce(join);
    return pending.shift();
  };
  return {
    ...Object.fromEntries(Object.keys(RELATIONS).map((name) => [name, start(name)])),
    next: () => pending.shift(),
  };
}

/** An integer on or beside a tie of some float. */
function integerTie(random, type) {
  const bits = bitsOf(type);
  const precision = Math.min(bits, random.pick([9, 12, 25, 54]));
  const size = (random.bits(precision) << BigInt(random.below(bits - precision + 1))) + BigInt(random.below(3) - 1);
  return random.below(3) ? BigInt.asUintN(bits, random.below(2) ? size : -size) : operand(random, type);
}

export const sources = { ...relatedSources(), integerTie };
