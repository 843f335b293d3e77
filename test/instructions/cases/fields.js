// Random chains of integer steps on fields of words, each with a model. CASE_PROGRAMS asks for more.
import { modelled } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 4);
const signed = (bits, value) => BigInt.asIntN(bits, value);
const unsigned = (bits, value) => BigInt.asUintN(bits, value);

// A step has the width of its result and of its sources, its text, and its model. `#` stands for a source.

/** LLVM makes permutes and dot products of these, and up to RDNA 2 folds them into operands (SDWA). */
const BYTE_STEPS = [16, 32].flatMap((bits) => [
  ...(bits === 16 ? [8n] : [8n, 16n, 24n]).flatMap((by) => [
    [bits, bits, `shl.b${bits} =, #, ${by}`, (a) => a << by],
    [bits, bits, `shr.u${bits} =, #, ${by}`, (a) => a >> by],
    [bits, bits, `shr.s${bits} =, #, ${by}`, (a) => signed(bits, a) >> by],
  ]),
  ...[0xffn, 0xff00n, 0xffffn].map((mask) => [bits, bits, `and.b${bits} =, #, ${mask}`, (a) => a & mask]),
  [bits, bits, `add.u${bits} =, #, #`, (a, b) => a + b],
  [bits, bits, `sub.u${bits} =, #, #`, (a, b) => a - b],
  [bits, bits, `mul.lo.u${bits} =, #, #`, (a, b) => a * b],
  [bits, bits, `or.b${bits} =, #, #`, (a, b) => a | b],
  [bits, bits, `and.b${bits} =, #, #`, (a, b) => a & b],
  [bits, bits, `not.b${bits} =, #`, (a) => ~a],
  [bits, bits, `div.s${bits} =, #, 256`, (a) => signed(bits, a) / 256n],
  [bits, bits, `selp.b${bits} =, #, 7, odd`, (a, _, [first]) => (first & 1n ? a : 7n)],
  [bits, bits, `xor.b${bits} =, #, #`, (a, b) => a ^ b],
  [bits, bits, `max.u${bits} =, #, #`, (a, b) => (a > b ? a : b)],
  [bits, bits, `min.s${bits} =, #, #`, (a, b) => (signed(bits, a) < signed(bits, b) ? a : b)],
  [
    bits,
    bits,
    `set.lt.u32.s${bits} %r0, #, #; cvt.u${bits}.u32 =, %r0`,
    (a, b) => -BigInt(signed(bits, a) < signed(bits, b)),
  ],
  [bits, bits, `cvt.s${bits}.s8 =, #`, (a) => signed(8, a)],
  [32, 16, "cvt.u32.u16 =, #", (a) => a],
  [32, 16, "cvt.s32.s16 =, #", (a) => signed(16, a)],
  [32, 16, "mov.b32 =, {#, #}", (a, b) => a | (b << 16n)],
  [32, 16, "cvt.rn.f32.u16 %f0, #; cvt.rzi.u32.f32 =, %f0", (a) => a],
  [32, 32, "bfe.s32 =, #, 8, 8", (a) => signed(8, a >> 8n)],
  [32, 32, "bfe.u32 =, #, 16, 8", (a) => unsigned(8, a >> 16n)],
  [32, 32, "shf.r.wrap.b32 =, #, #, 16", (a, b) => (a >> 16n) | (b << 16n)],
  ...[0xffn, 0xff00n, 0xffff00n].map((mask) => [
    32,
    32,
    `and.b32 %r0, #, ${mask}; and.b32 %r1, #, ${unsigned(32, ~mask)}; or.b32 =, %r0, %r1`,
    (a, b) => (a & mask) | (b & ~mask),
  ]),
  [16, 32, "cvt.u16.u32 =, #", (a) => a],
  [16, 32, "mov.b32 {%h0, =}, #", (a) => a >> 16n],
]);

const least = (a, b) => (a < b ? a : b);
const greatest = (a, b) => (a > b ? a : b);

/** LLVM chooses narrower instructions by what it knows of their operands' ranges. */
const RANGE_STEPS = [32, 64].flatMap((bits) => [
  ...[0xffn, 0xffffn, 0x7fffffn, 0xffffffn, 0xffffffffn].map((mask) => [
    bits,
    bits,
    `and.b${bits} =, #, ${mask}`,
    (a) => a & mask,
  ]),
  ...[1n, 8n, 9n, BigInt(bits - 24), BigInt(bits / 2), BigInt(bits - 1)].flatMap((by) => [
    [bits, bits, `shl.b${bits} =, #, ${by}`, (a) => a << by],
    [bits, bits, `shr.u${bits} =, #, ${by}`, (a) => a >> by],
    [bits, bits, `shr.s${bits} =, #, ${by}`, (a) => signed(bits, a) >> by],
  ]),
  ...[1n, 3n, 255n, 40000n].flatMap((number) => [
    [bits, bits, `add.s${bits} =, #, ${number}`, (a) => a + number],
    [bits, bits, `div.u${bits} =, #, ${number}`, (a) => a / number],
    [bits, bits, `rem.s${bits} =, #, ${number}`, (a) => signed(bits, a) % number],
    [bits, bits, `min.u${bits} =, #, ${number}`, (a) => least(a, number)],
    [bits, bits, `min.s${bits} =, #, ${number}`, (a) => least(signed(bits, a), number)],
    [bits, bits, `max.s${bits} =, #, ${-number}`, (a) => greatest(signed(bits, a), -number)],
  ]),
  ...Array(4).fill([bits, bits, `mul.lo.u${bits} =, #, #`, (a, b) => a * b]),
  ...Array(4).fill([bits, bits, `add.u${bits} =, #, #`, (a, b) => a + b]),
  [bits, bits, `sub.u${bits} =, #, #`, (a, b) => a - b],
  [bits, bits, `or.b${bits} =, #, #`, (a, b) => a | b],
  [bits, bits, `xor.b${bits} =, #, #`, (a, b) => a ^ b],
  [bits, bits, `abs.s${bits} =, #`, (a) => greatest(signed(bits, a), -signed(bits, a))],
  [bits, bits, `mul.hi.u${bits} =, #, #`, (a, b) => (a * b) >> BigInt(bits)],
  [bits, bits, `mul.hi.s${bits} =, #, #`, (a, b) => (signed(bits, a) * signed(bits, b)) >> BigInt(bits)],
  [bits, bits, `setp.lt.u${bits} %p0, #, #; selp.u${bits} =, 1, 0, %p0`, (a, b) => BigInt(a < b)],
  [
    bits,
    bits,
    `setp.lt.s${bits} %p0, #, #; selp.s${bits} =, -1, 0, %p0`,
    (a, b) => -BigInt(signed(bits, a) < signed(bits, b)),
  ],
  [32, bits, `clz.b${bits} =, #`, (a) => BigInt(bits - (a ? a.toString(2).length : 0))],
  [64, 32, "mul.wide.u32 =, #, #", (a, b) => a * b],
  [64, 32, "mul.wide.s32 =, #, #", (a, b) => signed(32, a) * signed(32, b)],
  [64, 32, "cvt.u64.u32 =, #", (a) => a],
  [64, 32, "cvt.s64.s32 =, #", (a) => signed(32, a)],
  [64, 32, "mov.b64 =, {#, #}", (a, b) => a | (b << 32n)],
  [32, 64, "cvt.u32.u64 =, #", (a) => a],
]);

function chain(random, steps) {
  const values = [0, 1].map((index) => ({ bits: 32, model: (inputs) => inputs[index] }));
  let text = ".reg .b32 v0, v1; mov.b32 v0, $b32:random; mov.b32 v1, $b32:random;";
  text += " .reg .pred odd; and.b32 %r0, v0, 1; setp.ne.u32 odd, %r0, 0;";
  // Each step reads the one before, and the chain ends in a word or a pair.
  for (const length = 5 + random.below(6); values.length < length || values.at(-1).bits < 32;) {
    const last = values.length - 1;
    const [bits, from, template, step] = random.pick(steps.filter((each) => each[1] === values[last].bits));
    const other = random.pick([...values.keys()].filter((index) => values[index].bits === from));
    const sources = step.length === 2 && random.below(2) ? [other, last] : [last, other];
    const unnamed = [...sources];
    const line = template.replace("=", `v${last + 1}`).replaceAll("#", () => `v${unnamed.shift()}`);
    text += ` .reg .b${bits} v${last + 1}; ${line};`;
    values.push({
      bits,
      model: (inputs) => unsigned(bits, step(...sources.map((at) => values[at].model(inputs)), inputs)),
    });
  }
  return [
    `${text} mov.b${values.at(-1).bits} =b${values.at(-1).bits}, v${values.length - 1}`,
    (...inputs) => values.at(-1).model(inputs),
  ];
}

export default Object.entries({ bytes: BYTE_STEPS, ranges: RANGE_STEPS }).flatMap(([name, steps]) =>
  Array.from({ length: PROGRAMS }, (_, index) => {
    const random = new Random(`${name} ${index}`);
    const chains = Array.from({ length: 64 }, () => chain(random, steps));
    return modelled(`${name} ${index}`, chains);
  }),
);
