// Shapes that LLVM 22 compiles wrongly when it is left to itself, each with a model. SemiAnalysis's FuzzX and LLVM's
// issues describe most of the faults.
import { modelled } from "../kernels.js";

const signed = (bits, value) => BigInt.asIntN(bits, value);
const byte = (word, index) => (word >> BigInt(8 * index)) & 0xffn;
const [ONE, FIVE, NAN, NEGATIVE] = [0x3f800000n, 0x40a00000n, 0x7fffffffn, 0x80000000n];
const WORD = "$b32:random";
const each = (choices, make) => choices.map(make);

const sources = {
  nearFive: (random) => random.pick([ONE, FIVE, NAN]),
  zeroOrOne: (random) => random.pick([0n, ONE]),
  extreme: (random) => random.pick([0n, 1n, 0xffffffffn, 0xfffffffen, 0x80000000n]),
  high: (random) => 0xffffffn - random.bits(random.pick([3, 20])),
};

/** `%r0` and `%r1` are products of bytes. */
const PRODUCTS = `mov.b32 %r8, ${WORD}; mov.b32 %r9, ${WORD}; and.b32 %r2, %r8, 255; and.b32 %r3, %r9, 255;
  shr.u32 %r4, %r8, 24; shr.u32 %r5, %r9, 24; mul.lo.u32 %r0, %r2, %r3; mul.lo.u32 %r1, %r4, %r5;`;
const ofProducts = (model) => (a, b, c) => model(byte(a, 0) * byte(b, 0), byte(a, 3) * byte(b, 3), c);

/** Bytes 0 and 2 are those of `%r1` from `from` on, and the others are `%r0`'s. */
const joined = (from) => `shr.u32 %r2, %r1, ${8 * from}; and.b32 %r2, %r2, 255; and.b32 %r3, %r0, 0xff00;
  shr.u32 %r4, %r1, 24; shl.b32 %r4, %r4, 16; and.b32 %r5, %r0, 0xff000000;
  or.b32 %r6, %r2, %r3; or.b32 %r6, %r6, %r4; or.b32 =b32, %r6, %r5`;
const join = (word, other, from) => byte(other, from) | (byte(other, 3) << 16n) | (word & 0xff00ff00n);

const CASES = {
  "a product of bytes beside another, which is no dot product": [
    ...each(
      [
        ["sub.u32", (x, y) => x - y],
        ["xor.b32", (x, y) => x ^ y],
        ["mul.lo.u32", (x, y) => x * y],
      ],
      ([name, step]) => [
        `${PRODUCTS} ${name} %r1, %r1, ${WORD}; add.u32 =b32, %r0, %r1`,
        ofProducts((x, y, c) => x + step(y, c)),
      ],
    ),
    [`${PRODUCTS} shr.u32 %r1, %r1, 8; add.u32 =b32, %r0, %r1`, ofProducts((x, y) => x + (y >> 8n))],
    [
      `${PRODUCTS} mad.wide.u32 %d0, %r2, %r3, $b64:random; mad.wide.u32 =b64, %r4, %r5, %d0`,
      ofProducts((x, y, c) => x + y + c),
    ],
  ],
  "a half's signed upper byte, widened without its sign": [
    [
      `shr.s16 %h0, $b16:random, 8; cvt.u32.u16 %r0, %h0; or.b32 =b32, %r0, ${WORD}`,
      (a, b) => BigInt.asUintN(16, signed(16, a) >> 8n) | b,
    ],
  ],
  "bytes of a sign, joined with others": [
    ...each([1, 2], (from) => [
      `mov.b32 %r0, ${WORD}; mul.lo.u32 %r1, %r0, %r0; cvt.s32.s8 %r1, %r1; ${joined(from)}`,
      (a) => join(a, signed(8, a * a), from),
    ]),
    ...each([8n, 16n, 24n], (by) => [
      `mov.b32 %r0, ${WORD}; shr.s32 %r1, %r0, ${by}; ${joined(2)}`,
      (a) => join(a, signed(32, a) >> by, 2),
    ]),
    // The same in all threads: `%nctaid.z` is 1, which the compiler cannot know.
    ...each([8n, 16n, 24n], (by) => [
      `.reg .b32 same; mov.u32 same, %nctaid.z; mul.lo.u32 same, same, 0x89abcdef; shr.s32 same, same, ${by};
      mov.b32 %r0, ${WORD}; mov.b32 %r1, same; ${joined(2)}`,
      (a) => join(a, signed(32, 0x89abcdefn) >> by, 2),
    ]),
  ],
  "24 bits, divided by a constant": [3n, 7n, 255n, 0xfffffdn, 12345n].flatMap((divisor) =>
    ["u64", "s64"].flatMap((type) => [
      [`and.b64 %d0, $b64:high, 0xffffff; div.${type} =b64, %d0, ${divisor}`, (a) => a / divisor],
      [`and.b64 %d0, $b64:high, 0xffffff; rem.${type} =b64, %d0, ${divisor}`, (a) => a % divisor],
    ]),
  ),
  "the carry of a sum that has wrapped already": [
    [
      `add.cc.u32 %r0, $b32:extreme, $b32:extreme; add.u32 %r1, $b32:extreme, $b32:extreme;
      addc.cc.u32 %r1, %r1, 0; addc.u32 %r2, 0, 0; mov.b64 =b64, {%r1, %r2}`,
      (a, b, c, d) => BigInt.asUintN(32, c + d) + ((a + b) >> 32n),
    ],
    [
      `add.u32 %r1, $b32:extreme, $b32:extreme; setp.lt.u32 %p0, $b32:extreme, $b32:extreme; selp.u64 %d0, 1, 0, %p0;
      cvt.u64.u32 %d1, %r1; add.s64 =b64, %d1, %d0`,
      (a, b, c, d) => BigInt.asUintN(32, a + b) + BigInt(c < d),
    ],
    [
      `mov.b32 %r5, $b32:extreme; add.u32 %r0, %r5, $b32:extreme; setp.lt.u32 %p0, %r0, %r5; selp.u32 %r2, 1, 0, %p0;
      add.u32 %r1, $b32:extreme, $b32:extreme; add.u32 %r3, %r1, %r2; setp.lt.u32 %p0, %r3, %r1; selp.u32 %r4, 1, 0, %p0;
      xor.b32 %r3, %r3, %r0; mov.b64 =b64, {%r3, %r4}`,
      (a, b, c, d) => (BigInt.asUintN(32, c + d) + ((a + b) >> 32n)) ^ BigInt.asUintN(32, a + b),
    ],
  ],
  "the constant of an ordered comparison, chosen for a NaN": [
    [
      "mov.b32 %f0, $f32:nearFive; setp.ne.f32 %p0, %f0, 5.0; selp.f32 =b32, $f32:zeroOrOne, 5.0, %p0",
      (a, b) => (a === ONE ? b : FIVE),
    ],
    [
      "mov.b32 %f0, $f32:nearFive; setp.equ.f32 %p0, %f0, 5.0; selp.f32 =b32, 5.0, $f32:zeroOrOne, %p0",
      (a, b) => (a === ONE ? b : FIVE),
    ],
  ],
  "zero less zero, as a factor": [
    ...each(
      ["sub.rn.f32 %f0, 0.0, $f32:zeroOrOne", "neg.f32 %f1, $f32:zeroOrOne; add.rn.f32 %f0, %f1, 0.0"],
      (text) => [`${text}; mul.rn.f32 =b32, %f0, $f32:zeroOrOne`, (a, b) => (a ? NEGATIVE | b : 0n)],
    ),
  ],
  "zero less zero, in halves and in a register that is written twice": [
    [
      `cvt.rn.f16.f32 %h0, $f32:zeroOrOne; mov.b16 %h1, 0; sub.f16 %h0, %h1, %h0; cvt.rn.f16.f32 %h1, $f32:zeroOrOne;
      mul.rn.f16 %h0, %h0, %h1; cvt.f32.f16 =b32, %h0`,
      (a, b) => (a ? NEGATIVE | b : 0n),
    ],
    [
      `mov.f32 %f3, 0.0; bra NEXT; NEXT: sub.rn.f32 %f3, %f3, $f32:zeroOrOne; mul.rn.f32 =b32, %f3, $f32:zeroOrOne`,
      (a, b) => (a ? NEGATIVE | b : 0n),
    ],
    [
      "fma.rn.f32 %f0, $f32:zeroOrOne, -1.0, 0.0; mul.rn.f32 =b32, %f0, $f32:zeroOrOne",
      (a, b) => (a ? NEGATIVE | b : 0n),
    ],
  ],
  "logic that reads a word twice": [
    [
      `xor.b32 %r0, ${WORD}, ${WORD}; shl.b32 %r1, %r0, 5; max.u32 %r1, %r1, %r0; xor.b32 %r2, %r1, %r0;
      and.b32 %r2, %r2, %r1; shr.s32 =b32, %r2, 31`,
      (a, b) => {
        const [word, shifted] = [a ^ b, BigInt.asUintN(32, (a ^ b) << 5n)];
        return signed(32, (shifted > word ? shifted : word) & ~word) >> 31n;
      },
    ],
  ],
  "a reciprocal of a constant that is too small to be normal": [
    ["rcp.approx.ftz.f32 =b32, 0f7F000000", () => 0n],
    ["div.approx.f32 =b32, $f32:zeroOrOne, 0f7F000000", () => 0n],
  ],
  "64-bit literals beside values that are the same in all threads": [1, 2, 3].flatMap((step) => {
    const uniform = `mov.u32 %r0, %nctaid.z; add.u32 %r0, %r0, ${step}; cvt.rn.f64.u32 %g0, %r0;`;
    return [
      [`${uniform} setp.lt.f64 %p0, %g0, 3.0; selp.u32 =b32, 1, 0, %p0`, () => BigInt(1 + step < 3)],
      [`${uniform} fma.rn.f64 %g0, %g0, 3.0, 10.0; cvt.rzi.s32.f64 =b32, %g0`, () => BigInt(3 * step + 13)],
      [
        `${uniform} add.rn.f64 %g1, %g0, %g0; fma.rn.f64 %g0, %g0, %g1, 3.0; cvt.rzi.s32.f64 =b32, %g0`,
        () => BigInt(2 * (1 + step) ** 2 + 3),
      ],
      [
        `${uniform} mul.rn.f64 %g0, %g0, -40.0; cvt.rzi.s64.f64 %d0, %g0; setp.lt.s64 %p0, %d0, -100; selp.u32 =b32, 1, 0, %p0`,
        () => BigInt(step > 1),
      ],
    ];
  }),
};

const truncated = ([line, model]) => [line, (...all) => BigInt.asUintN(line.includes("=b64") ? 64 : 32, model(...all))];

export default Object.entries(CASES).map(([name, lines]) => modelled(name, lines.map(truncated), { sources }));
