import { bitsOf, FLOAT_FORMATS } from "./operands.js";

function decode(bits, [e, m]) {
  const exponent = Number(BigInt.asUintN(e, bits >> BigInt(m)));
  const mantissa = Number(BigInt.asUintN(m, bits));
  const finite = (mantissa / 2 ** m + Math.sign(exponent)) * 2 ** (Math.max(exponent, 1) - 2 ** (e - 1) + 1);
  const size = exponent < 2 ** e - 1 ? finite : mantissa ? NaN : Infinity;
  return bits >> BigInt(e + m) ? -size : size;
}

const NEAREST_FLUSHING_PRODUCT = /\b(?:mul|fma|mad)(?:\.rn)?\.ftz(?:\.sat)?\.f32\b/;
const SMALLEST_NORMAL = 0x800000n;

/** PTX does not say whether such a product is flushed before or after it is rounded up to 2^-126. */
function isRoundedUp(got, want, label) {
  return (want & 0x7fffffffn) === 0n && got === (want | SMALLEST_NORMAL) && NEAREST_FLUSHING_PRODUCT.test(label);
}

function matches(got, want, { type, ulp = 0, abs, label }) {
  if (got === want || isRoundedUp(got, want, label)) return true;
  const element = type.replace(/x\d$/, "");
  if (!(element in FLOAT_FORMATS) || (got ^ want) >> BigInt(bitsOf(type))) return false;
  const width = bitsOf(element);
  return Array.from({ length: bitsOf(type) / width }).every((_, lane) => {
    const [a, b] = [got, want].map((word) => BigInt.asUintN(width, word >> BigInt(lane * width)));
    const [x, y] = [a, b].map((bits) => decode(bits, FLOAT_FORMATS[element]));
    if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) && Number.isNaN(y);
    return Math.abs(Number(a - b)) <= ulp || Math.abs(x - y) <= abs;
  });
}

/** One line for each output slot that is wrong in some thread. */
export function differences({ slots, threads, input }, got, want) {
  const hex = (word) => `0x${word.toString(16)}`;
  const inputSlots = input.length / threads;
  return slots.flatMap((slot, index) => {
    const read = (bytes, thread) => bytes.readBigUInt64LE(8 * (thread * slots.length + index));
    const wrong = [...Array(threads).keys()].filter((thread) => !matches(read(got, thread), read(want, thread), slot));
    if (wrong.length === 0) return [];
    const [thread] = wrong;
    const operands = input.subarray(thread * inputSlots).subarray(...(slot.operands ?? [0, Math.min(inputSlots, 8)]));
    const values = `got ${hex(read(got, thread))}, want ${hex(read(want, thread))}, from ${[...operands].map(hex).join(" ")}`;
    return `${slot.label ?? `slot ${index}`}: ${wrong.length} wrong; thread ${thread} ${values}`;
  });
}
