// What is known of each bit of a value: whether it is fixed, and whether the threads of a group agree on it. A fixed
// bit never varies. With rows of whole warps, `%tid.x` varies in its low five bits alone, so `%tid.x >> 5` is uniform.

export interface Bits {
  /** Sure to be set. */
  readonly ones: bigint;
  /** Not sure to be clear. */
  readonly possible: bigint;
  /** May differ between the threads. */
  readonly varying: bigint;
}

/** Each mask goes on without end, as a negative bigint does, so these fit any width. */
export const UNIFORM: Bits = { ones: 0n, possible: -1n, varying: 0n };
export const VARYING: Bits = { ones: 0n, possible: -1n, varying: -1n };

export function bits(ones: bigint, possible: bigint, varying: bigint): Bits {
  return { ones, possible, varying: varying & possible & ~ones };
}

export function fixed(value: bigint): Bits {
  return { ones: value, possible: value, varying: 0n };
}

export function valueOf({ ones, possible }: Bits): bigint | undefined {
  return ones === possible ? ones : undefined;
}

export function areEqual(a: Bits, b: Bits): boolean {
  return a.ones === b.ones && a.possible === b.possible && a.varying === b.varying;
}

function map({ ones, possible, varying }: Bits, change: (mask: bigint) => bigint): Bits {
  return { ones: change(ones), possible: change(possible), varying: change(varying) };
}

/** The low `width` bits, extended without end. */
export function fit(value: Bits, width: number, signed = false): Bits {
  return map(value, (mask) => (signed ? BigInt.asIntN(width, mask) : BigInt.asUintN(width, mask)));
}

/** One or the other, as all the threads choose alike. */
export function either(a: Bits, b: Bits): Bits {
  return { ones: a.ones & b.ones, possible: a.possible | b.possible, varying: a.varying | b.varying };
}

/** What is left when the threads may each hold another of its values. */
export function diverged({ ones, possible }: Bits): Bits {
  return bits(ones, possible, -1n);
}

/** Gives up the bits from the lowest that changed, so that a loop's counter settles at once. */
export function widened(before: Bits, after: Bits): Bits {
  const unknown = -lowestBit((before.ones ^ after.ones) | (before.possible ^ after.possible));
  const varying = after.varying | -lowestBit(before.varying ^ after.varying);
  return bits(after.ones & ~unknown, after.possible | unknown, varying);
}

function lowestBit(mask: bigint): bigint {
  return mask & -mask;
}

/** The bits below the lowest that may be set: all of them, for zero. */
export function trailingZeros({ possible }: Bits): bigint {
  return lowestBit(possible) - 1n;
}

export function and(a: Bits, b: Bits): Bits {
  return bits(a.ones & b.ones, a.possible & b.possible, a.varying | b.varying);
}

export function or(a: Bits, b: Bits): Bits {
  return bits(a.ones | b.ones, a.possible | b.possible, a.varying | b.varying);
}

export function not({ ones, possible, varying }: Bits): Bits {
  return { ones: ~possible, possible: ~ones, varying };
}

export function xor(a: Bits, b: Bits): Bits {
  return or(and(a, not(b)), and(not(a), b));
}

export function shiftLeft(value: Bits, amount: bigint): Bits {
  return map(value, (mask) => mask << amount);
}

export function shiftRight(value: Bits, amount: bigint): Bits {
  return map(value, (mask) => mask >> amount);
}

/**
 * The least and the greatest sum show which carries are open. A varying bit spreads upwards for as long as they are.
 */
export function add(a: Bits, b: Bits, carry = 0n): Bits {
  const [least, greatest] = [a.ones + b.ones + carry, a.possible + b.possible + carry];
  const open = least ^ a.ones ^ b.ones ^ greatest ^ a.possible ^ b.possible;
  const unknown = open | (a.ones ^ a.possible) | (b.ones ^ b.possible);
  const varying = a.varying | b.varying;
  const started = (varying << 1n) & open;
  const spread = (((open + started) ^ open) | started) & open;
  return bits(least & ~unknown, least | unknown, varying | spread);
}

export function multiply(a: Bits, b: Bits): Bits {
  const [first, second] = [valueOf(a), valueOf(b)];
  if (first !== undefined && second !== undefined) return fixed(first * second);
  if (first !== undefined) return multiply(b, a);
  if (second !== undefined && second === lowestBit(second)) return map(a, (mask) => mask * second);
  const from = (x: bigint, y: bigint): bigint => -(lowestBit(x) * lowestBit(y));
  return bits(0n, from(a.possible, b.possible), from(a.varying, b.possible) | from(a.possible, b.varying));
}

/**
 * Whether `a < b`, or `a / b`, is the same for all the threads: a varies only within a multiple of b's power of two.
 */
export function hidesVariation(a: Bits, b: Bits): boolean {
  return b.varying === 0n && (a.varying & ~trailingZeros(b)) === 0n && a.varying >= 0n;
}
