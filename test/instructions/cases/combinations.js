// Neighbouring instructions that LLVM merges, in ways that have been seen to go wrong.
import { expand, forms, modelled } from "../kernels.js";

const sources = {
  signalling: (random, type) =>
    random.below(3) ? random.bits(type === "f32" ? 32 : 16) : type === "f32" ? 0x7f800001n : 0x7c01n,
};

export default [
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
