// A seeded mutation fuzzer. FUZZ_SEED and FUZZ_ROUNDS turn the quick run of the tests into a long one.
import { concat, pack } from "./bytes.js";

const EDGE_VALUES = [0n, 1n, 0x7fn, 0x80n, 0xffffn, 0x7fffffffn, 0xffffffffn, 1n << 32n, 1n << 53n, (1n << 64n) - 1n];

/** Returns `below(n)`, which gives integers from 0 to n - 1. */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return (bound) => {
    // The low bits of a linear congruential generator repeat quickly, so scale instead of taking a remainder.
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** A copy of `original` with one to three faults. `words` are pieces worth inserting, such as a language's keywords. */
export function mutate(original, below, words = []) {
  const pick = (list) => list[below(list.length)];
  let bytes = Buffer.from(original);
  for (let faults = 1 + below(3); faults > 0 && bytes.length > 0; faults--) {
    const at = below(bytes.length);
    const splice = (start, length, part) => concat(bytes.subarray(0, start), part, bytes.subarray(start + length));
    const overwrite = (start, part) => splice(start, part.length, part);
    const piece = () => bytes.subarray(below(bytes.length)).subarray(0, 1 + below(64));
    const field = pick([2, 4, 8]);
    bytes = pick([
      () => overwrite(at, [bytes[at] ^ (1 << below(8))]),
      () => overwrite(at, [below(256)]),
      () => overwrite(at - (at % field), pack([field, pick(EDGE_VALUES)])),
      () => overwrite(at, piece()),
      () => splice(at, 0, piece()),
      () => splice(at, 1 + below(16), ""),
      () => bytes.subarray(0, at),
      ...(words.length > 0 ? [() => splice(at, 0, pick(words)), () => splice(at, 1 + below(8), pick(words))] : []),
    ])();
  }
  return bytes;
}

/** Calls `check` with mutants of `seeds`. What it throws is thrown on, with the way to repeat it. */
export function fuzz({ seeds, rounds, words }, check) {
  const seed = Number(process.env.FUZZ_SEED ?? 1);
  const below = seededRandom(seed);
  for (let round = 0; round < Number(process.env.FUZZ_ROUNDS ?? rounds); round++) {
    const mutant = mutate(seeds[round % seeds.length], below, words);
    try {
      check(mutant);
    } catch (error) {
      error.message += ` (FUZZ_SEED=${seed}, round ${round})`;
      throw error;
    }
  }
}
