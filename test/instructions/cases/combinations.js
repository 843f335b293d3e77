// Neighbouring instructions that we merge, or that LLVM merges in ways that have been seen to go wrong.
import { expand, forms, modelled } from "../kernels.js";
import { Random } from "../operands.js";

const sources = {
  signalling: (random, type) =>
    random.below(3) ? random.bits(type === "f32" ? 32 : 16) : type === "f32" ? 0x7f800001n : 0x7c01n,
  nearZero: (random) => (random.bits(1) << 31n) | random.bits(random.pick([0, 23, 23, 24])),
};

/** Sums of 64 bits with terms in common. Some terms are uniform or constant, and some change on the way. */
function additions(seed) {
  const random = new Random(`additions ${seed}`);
  const term = () => `%d${random.below(2) ? random.below(2) : random.below(6)}`;
  const lines = Array.from({ length: 8 }, (_, index) => {
    const sum = (step) => `sum${index}_${step}`;
    const guard = random.below(8) ? "" : "@%p0";
    const steps = Array.from({ length: 2 + random.below(3) }, (_, step) => {
      const change = random.below(6) ? "" : `add.s64 ${term()}, ${term()}, %d6;`;
      const other = random.below(8) ? term() : random.below(4096) - 2048;
      return `${step === 1 ? guard : ""} add.s64 ${sum(step + 1)}, ${sum(step)}, ${other}; ${change}`;
    });
    const first = `.reg .b64 ${sum("<6>")}; mov.b64 ${sum(2)}, 0; mov.b64 ${sum(0)}, $b64:random;`;
    return `${first} ${steps.join(" ")} mov.b64 =b64, ${sum(steps.length)}`;
  });
  const varying = [0, 2, 3, 6].map((index) => `mov.b64 %d${index}, $b64:random;`).join(" ");
  const uniform = [1, 4, 5].map((index) => `mul.wide.s32 %d${index}, %r0, ${-1234567 * index};`).join(" ");
  const start = `mov.u32 %r0, %nctaid.z; ${varying} ${uniform} mov.pred %p0, $pred`;
  return forms(`regrouped additions ${seed}`, [start, ...lines]);
}

/** A lane's own value, to which uniform values and constants are added between shifts. Some partial results are read again. */
function scaledSums(seed) {
  const random = new Random(`scaled sums ${seed}`);
  const lines = Array.from({ length: 24 }, () => {
    const steps = Array.from({ length: 3 + random.below(4) }, (_, index) => {
      const [to, from, earlier] = [`s${index + 1}`, `s${index}`, random.below(index + 1)];
      const [factor, offset, amount] = [
        random.below(2 ** 31) - 2 ** 30,
        random.below(99) - 50,
        random.pick([1, 3, 33, 64]),
      ];
      // %r0 is 1, which the compiler cannot know.
      const uniform = `mul.wide.s32 %d0, %r0, ${factor}; add.s64 %d0, %d0, ${offset};`;
      const addUniform = (all) => all[index] + BigInt(factor) + BigInt(offset);
      return random.pick([
        [`${uniform} add.s64 ${to}, ${from}, %d0;`, addUniform],
        [`${uniform} add.s64 ${to}, %d0, ${from};`, addUniform],
        [`shl.b64 ${to}, ${from}, ${amount};`, (all) => all[index] << BigInt(amount)],
        [`add.s64 ${to}, ${from}, ${offset};`, (all) => all[index] + BigInt(offset)],
        [`add.s64 ${to}, ${from}, s${earlier};`, (all) => all[index] + all[earlier]],
      ]);
    });
    const start = ".reg .b64 s<7>; mov.u32 %r0, %nctaid.z; mov.b64 s0, $b64:random;";
    const model = (value) => steps.reduce((all, [, step]) => [...all, step(all)], [value]).at(-1);
    return [`${start} ${steps.map(([text]) => text).join(" ")} mov.b64 =b64, s${steps.length}`, model];
  });
  return modelled(`scaled sums ${seed}`, lines);
}

export default [
  ...[0, 1, 2, 3].map(scaledSums),
  ...[0, 1, 2, 3].map(additions),
  ...["", ".ftz"].map((ftz) =>
    forms(
      `products${ftz} of widened halves`,
      expand(
        `cvt.f32.f16 %f0, $f16; mul<|.rn|.rz>${ftz}<|.sat>.f32 =f32, %f0, $f32`,
        `cvt.f32.f16 %f0, $f16; cvt.f32.f16 %f1, $f16; mul${ftz}.f32 =f32, %f0, %f1`,
        `cvt.f32.f16 %f0, $f16; mul.rn${ftz}.f32 =f32, %f0, <0f00000000|0f80000000|0f3F800000|0f00000100>`,
        `cvt.f32.f16 %f0, $f16; mul.rn${ftz}.f32 %f1, $f32, %f0; <cvt.rn.f16.f32 =f16|neg.f32 =f32>, %f1`,
        `cvt.f32.f16 %f0, $f16; mul<|.rn>${ftz}.f32 %f1, $f32, %f0; add${ftz}.f32 =f32, %f1, $f32`,
      ),
    ),
  ),
  forms(
    "products of 24-bit fields",
    expand(
      "and.b32 %r0, $b32:random, 0xffffff; and.b32 %r1, $b32:random, 0xffffff; mad.wide.<u|s>32 =b64, %r0, %r1, $b64",
      "bfe.<u|s>32 %r0, $b32:random, 0, 24; bfe.<1>32 %r1, $b32:random, 0, 24; mul.wide.<1>32 %d0, %r0, %r1; add.s64 =b64, %d0, $b64",
      "and.b32 %r0, $b32:random, 0xffffff; mad.wide.u32 =b64, %r0, <12|4>, $b64",
      "and.b64 %d0, $b64:random, 0xffffff; and.b64 %d1, $b64:random, 0xffffff; mad.lo.u64 =b64, %d0, %d1, $b64",
      "and.b32 %r0, $b32:random, 0xffffff; and.b32 %r1, $b32:random, 0xffffff; mul.lo.u32 %r2, %r0, %r1; mul.hi.u32 %r3, %r0, %r1; mov.b64 %d0, {%r2, %r3}; add.s64 =b64, %d0, $b64",
    ),
  ),
  // Each factor is just within 24 bits or just beyond them.
  forms(
    "dot products, multiplied",
    expand(
      ...[
        "and.b32 %r1, $b32:random, <0x7fffff|0xffffff|-2>",
        "shr.<s|u>32 %r1, $b32:random, <0|7|8|9|10|40>",
        "cvt.<s|u>32.<s8|u16|s32> %r1, $b32:random",
        "ld.global.<s8|u16|s32> %r1, [%in]",
        "and.b32 %r1, $b32:random, <0x7c0000|0xfc0000>; dp4a.u32.u32 %r1, -1, -1, %r1",
        "dp4a.u32.u32 %r1, $b32:random, -1, <0x7c07fb|0x7fffff|-8388608|$b32:random>",
      ].map((factor) => `${factor}; dp4a.s32.u32 %r0, $b32:random, $b32:random, 0; mad.lo.s32 =b32, %r0, %r1, $b32`),
    ),
  ),
  forms(
    "chains of min and max over signalling NaNs",
    expand(
      "<min|max>.f32 %f0, $f32:signalling, $f32:signalling; <min|max>.f32 =f32, %f0, $f32:signalling",
      "<min|max>.f16 %h0, $f16:signalling, $f16:signalling; <min|max>.f16 =f16, $f16:signalling, %h0",
      "<min|max>.f32 %f0, $f32:signalling, 0f40000000; <min|max>.f32 =f32, %f0, 0f3F000000",
      "max.f32 %f0, $f32:signalling, 0f00000000; min.f32 =f32, %f0, 0f3F800000",
    ),
    { sources },
  ),
  forms(
    "chains of min and max over subnormals",
    expand(
      "<min|max>.ftz.f32 %f0, $f32:nearZero, $f32:nearZero; <min|max><|.NaN|.xorsign.abs>.ftz.f32 =f32, %f0, $f32:nearZero",
      "mov.b32 %f0, $f32:nearZero; <min|max>.ftz.f32 %f1, %f0, <%f0|0f7FFFFFFF>; <min|max>.ftz.f32 =f32, %f1, <%f1|%f0|0f7FFFFFFF>",
      "<min|max>.ftz.f32 %f0, $f32:nearZero, 0f7FFFFFFF; mul.ftz.f32 =f32, %f0, <0f3F800000|0f7E000000>",
      "mul.ftz.f32 %f0, $f32:nearZero, $f32:signalling; <min|max>.ftz.f32 =f32, %f0, $f32:nearZero",
      "max.ftz.f32 %f0, $f32:nearZero, $f32:nearZero; neg.f32 %f1, %f0; add.ftz.f32 =f32, %f1, 0f80000000",
    ),
    { sources },
  ),
  // A minimum changes the kernel's mode, in which the hardware no longer makes a NaN quiet.
  forms(
    "signalling NaNs through arithmetic, beside a minimum",
    expand(
      "<add|mul>.f32 %f0, $f32:signalling, $f32:signalling; min.f32 =f32, %f0, $f32:signalling",
      "add.sat.f32 =f32, $f32:signalling, $f32:signalling",
      "cvt.rn.<f16|bf16>.f32 =<1>, $f32:signalling",
      "cvt.rzi.s32.f32 =s32, $f32:signalling",
      "cvt.f32.f16 %f0, $f16:signalling; max.f32 =f32, %f0, 0f3F800000",
    ),
    { sources },
  ),
  modelled(
    "a uniform condition that a vector instruction computes, for both a select and a branch",
    [
      [
        `ld.param.u64 %d0, [inputs]; cvta.to.global.u64 %d0, %d0; mov.u32 %r0, %ctaid.x; mad.wide.u32 %d0, %r0, 8, %d0;
        st.volatile.global.u32 [%out], $u32:random; ld.global.u32 %r1, [%d0];
        setp.lt.s32 %p0, %r1, 1000; selp.b32 %r2, 9, %r0, %p0;
        @%p0 bra CHOSEN; st.volatile.global.u32 [%out], %r2; sub.u32 %r2, %t, %r2;
        CHOSEN: max.s32 =b32, %r2, 0`,
        (value) => (BigInt.asIntN(32, value) < 1000n ? 9n : 0n),
      ],
    ],
    { block: [1, 1, 1], blocks: 32 },
  ),
];
