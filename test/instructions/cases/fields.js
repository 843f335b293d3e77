// Random chains that take bytes and halves out of words, compute with them and put them back. Up to RDNA 2, LLVM folds
// such steps into the operands of others (SDWA). Each step has a model. CASE_PROGRAMS asks for more.
import { modelled } from "../kernels.js";
import { Random } from "../operands.js";

const PROGRAMS = Number(process.env.CASE_PROGRAMS ?? 8);
const signed = (bits, value) => BigInt.asIntN(bits, value);
const unsigned = (bits, value) => BigInt.asUintN(bits, value);

/** Each has the width of its result and of its sources, its text, and its model. `#` stands for a source. */
const STEPS = [16, 32].flatMap((bits) => [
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

function chain(random) {
  const values = [0, 1].map((index) => ({ bits: 32, model: (inputs) => inputs[index] }));
  let text = ".reg .b32 v0, v1; mov.b32 v0, $b32:random; mov.b32 v1, $b32:random;";
  text += " .reg .pred odd; and.b32 %r0, v0, 1; setp.ne.u32 odd, %r0, 0;";
  // Each step reads the one before, and the chain ends in a word.
  for (const length = 5 + random.below(6); values.length < length || values.at(-1).bits < 32;) {
    const last = values.length - 1;
    const [bits, from, template, step] = random.pick(STEPS.filter((each) => each[1] === values[last].bits));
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
  return [`${text} mov.b32 =b32, v${values.length - 1}`, (...inputs) => values.at(-1).model(inputs)];
}

export default Array.from({ length: PROGRAMS }, (_, index) => {
  const random = new Random(`fields ${index}`);
  return modelled(
    `program ${index}`,
    Array.from({ length: 64 }, () => chain(random)),
  );
});
