// Compares what a kernel wrote with what it should have. Each thread has a row of 8-byte slots.

export interface Slot {
  /** As in PTX, such as `f16x2`. In a float type, any NaN equals any other. */
  readonly type: string;
  /** Tolerances, in units of the last place and as a difference. */
  readonly ulp?: number;
  readonly abs?: number;
  readonly label?: string;
  /** The first of the thread's inputs that it depends on, and the one after the last. */
  readonly operands?: readonly [number, number];
}

type FloatFormat = readonly [exponentBits: number, mantissaBits: number];

export const FLOAT_FORMATS: Readonly<Record<string, FloatFormat>> = {
  f16: [5, 10],
  bf16: [8, 7],
  f32: [8, 23],
  f64: [11, 52],
};

export function bitsOf(type: string): number {
  if (type === "pred") return 1;
  const [, element = "", lanes = 1] = /^(.*?)(?:x(\d))?$/.exec(type) ?? [];
  return Number(/^u?e\dm\d$/.test(element) ? 8 : element === "tf32" ? 32 : element.replace(/\D/g, "")) * Number(lanes);
}

function decode(bits: bigint, [e, m]: FloatFormat): number {
  const exponent = Number(BigInt.asUintN(e, bits >> BigInt(m)));
  const mantissa = Number(BigInt.asUintN(m, bits));
  const finite = (mantissa / 2 ** m + Math.sign(exponent)) * 2 ** (Math.max(exponent, 1) - 2 ** (e - 1) + 1);
  const size = exponent < 2 ** e - 1 ? finite : mantissa ? NaN : Infinity;
  return bits >> BigInt(e + m) ? -size : size;
}

const NEAREST_FLUSHING_PRODUCT = /\b(?:mul|fma|mad)(?:\.rn)?\.ftz(?:\.sat)?\.f32\b/;
const SMALLEST_NORMAL = 0x800000n;

/** PTX does not say whether such a product is flushed before or after it is rounded up to 2^-126. */
function isRoundedUp(got: bigint, want: bigint, label: string): boolean {
  return (want & 0x7fffffffn) === 0n && got === (want | SMALLEST_NORMAL) && NEAREST_FLUSHING_PRODUCT.test(label);
}

function matches(got: bigint, want: bigint, { type, ulp = 0, abs = -1, label = "" }: Slot): boolean {
  if (got === want || isRoundedUp(got, want, label)) return true;
  const element = type.replace(/x\d$/, "");
  const format = FLOAT_FORMATS[element];
  if (!format || (got ^ want) >> BigInt(bitsOf(type))) return false;
  const width = bitsOf(element);
  return Array.from({ length: bitsOf(type) / width }).every((_, lane) => {
    const laneOf = (word: bigint): bigint => BigInt.asUintN(width, word >> BigInt(lane * width));
    const [a, b] = [laneOf(got), laneOf(want)];
    const [x, y] = [decode(a, format), decode(b, format)];
    if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) && Number.isNaN(y);
    return Math.abs(Number(a - b)) <= ulp || Math.abs(x - y) <= abs;
  });
}

interface Rows {
  readonly slots: readonly Slot[];
  readonly threads: number;
  readonly input: BigUint64Array;
}

/** One line for each output slot that is wrong in some thread. */
export function differences({ slots, threads, input }: Rows, got: Buffer, want: Buffer): string[] {
  const hex = (word: bigint): string => `0x${word.toString(16)}`;
  const inputSlots = input.length / threads;
  return slots.flatMap((slot, index) => {
    const read = (bytes: Buffer, thread: number): bigint => bytes.readBigUInt64LE(8 * (thread * slots.length + index));
    const wrong = [...Array(threads).keys()].filter((thread) => !matches(read(got, thread), read(want, thread), slot));
    const [thread] = wrong;
    if (thread === undefined) return [];
    const [first, end] = slot.operands ?? [0, Math.min(inputSlots, 8)];
    const operands = [...input.subarray(thread * inputSlots).subarray(first, end)].map(hex).join(" ");
    const values = `got ${hex(read(got, thread))}, want ${hex(read(want, thread))}, from ${operands}`;
    return `${slot.label ?? `slot ${index}`}: ${wrong.length} wrong; thread ${thread} ${values}`;
  });
}
