// Each rule is tried on the values of a few threads: what it claims of the results must hold.
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import * as known from "../../dist/amdgpu-backend/analysis/known-bits.js";

const WIDTH = 8;
const THREADS = 3;
const byte = fc.bigInt(0n, 255n);
/** Few bits, so that the rules have something to prove. */
const sparse = fc.tuple(byte, byte).map(([a, b]) => a & b);

/** Values that differ in some bits, and a description that may leave more of them open. */
const described = fc
  .tuple(sparse, sparse, sparse, fc.array(byte, { minLength: THREADS, maxLength: THREADS }))
  .map(([base, varying, unknown, noise]) => ({
    values: noise.map((own) => (base & ~varying) | (own & varying)),
    bits: known.bits(base & ~varying & ~unknown, base | varying | unknown, varying),
  }));

function holds(bits, values) {
  const { ones, possible, varying } = known.fit(bits, WIDTH);
  const fitted = values.map((value) => BigInt.asUintN(WIDTH, value));
  return fitted.every((value) => (value & ones) === ones && !(value & ~possible) && !((value ^ fitted[0]) & ~varying));
}

const forAll = (check) => fc.assert(fc.property(described, described, check), { numRuns: 3000, seed: 1 });
const pairwise = (a, b, compute) => a.values.map((value, thread) => compute(value, b.values[thread]));

for (const [name, [rule, compute]] of Object.entries({
  and: [known.and, (a, b) => a & b],
  or: [known.or, (a, b) => a | b],
  xor: [known.xor, (a, b) => a ^ b],
  add: [known.add, (a, b) => a + b],
  subtract: [(a, b) => known.add(a, known.not(b), 1n), (a, b) => a - b],
  multiply: [known.multiply, (a, b) => a * b],
  "a signed shift": [(a) => known.shiftRight(known.fit(a, WIDTH, true), 3n), (a) => BigInt.asIntN(WIDTH, a) >> 3n],
  widening: [(a, b) => known.widened(a, known.either(a, b)), (_, b) => b],
})) {
  test(`${name} claims nothing false`, () => forAll((a, b) => holds(rule(a.bits, b.bits), pairwise(a, b, compute))));
}

test("variation that is hidden changes neither a comparison nor a quotient", () => {
  let hidden = 0;
  forAll((a, b) => {
    if (!known.hidesVariation(a.bits, b.bits) || b.values[0] === 0n) return true;
    hidden++;
    return [(x, y) => x < y, (x, y) => x / y].every((compute) => new Set(pairwise(a, b, compute)).size === 1);
  });
  assert.ok(hidden > 20, `${hidden} cases`);
});

test("a lane's bits do not carry into an aligned sum", () => {
  const [lane, row] = [known.bits(0n, 1023n, 31n), known.bits(0n, 0xffe0n, 0n)];
  assert.is(known.shiftRight(known.add(row, lane), 5n).varying, 0n);
  assert.is.not(known.shiftRight(known.add(known.fixed(48n), lane), 5n).varying, 0n);
});

test.run();
