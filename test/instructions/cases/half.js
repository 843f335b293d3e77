import { sources } from "../float-operands.js";
import { expand, forms } from "../kernels.js";

const SUM = "=<1>, $<1>:sum, $<1>:next";
const PRODUCT = "=<1>, $<1>:product, $<1>:next";
const FUSED = `${PRODUCT}, $<1>:next`;

/** `<1>` is the type, wherever it stands. */
function lines(types, ...templates) {
  return types.flatMap((type) => expand(...templates.map((template) => template.replaceAll("<1>", type))));
}

function group(name, types, ...templates) {
  return forms(name, lines(types, ...templates), { sources });
}

const F16 = ["f16", "f16x2"];
const BF16 = ["bf16", "bf16x2"];

export default [
  group(
    "f16 arithmetic",
    F16,
    `<add|sub.rn><|.ftz><|.sat>.<1> ${SUM}`,
    `mul<|.ftz><|.sat>.<1> ${PRODUCT}`,
    `fma.rn<|.ftz><|.sat|.relu>.<1> ${FUSED}`,
  ),
  group(
    "f16 signs and extremes",
    F16,
    "<abs|neg><|.ftz>.<1> =<1>, $<1>",
    "<min|max><|.ftz><|.NaN><|.xorsign.abs>.<1> =<1>, $<1>, $<1>",
  ),
  group(
    "bf16 arithmetic",
    BF16,
    `<add|sub.rn>.<1> ${SUM}`,
    `mul.<1> ${PRODUCT}`,
    `fma.<rn|rz|rm|rp><|.relu>.<1> ${FUSED}`,
  ),
  group(
    "bf16 signs and extremes",
    BF16,
    "<abs|neg>.<1> =<1>, $<1>",
    "<min|max><|.NaN><|.xorsign.abs>.<1> =<1>, $<1>, $<1>",
  ),
  forms(
    "a tie under the roundings that bf16 lacks",
    expand("mov.b16 %h0, 0x3ec0; mov.b16 %h1, 0xdd50; fma.<rz|rm|rp>.bf16 =b16, %h0, %h1, $b16:tiny"),
    {
      sources: { tiny: (random) => random.bits(9) | (random.bits(1) << 15n) },
    },
  ),
  forms(
    "bf16 sums and products as CUDA's headers spell them for sm_80",
    [
      "mov.b16 %h0, 0x3f80; fma.rn.bf16 =bf16, $bf16:sum, %h0, $bf16:next",
      "mov.b16 %h0, 0x8000; fma.rn.bf16 =bf16, $bf16:product, $bf16:next, %h0",
      "mov.b32 %r0, 0xbf80bf80; fma.rn.bf16x2 =bf16x2, $bf16x2:sum, %r0, $bf16x2:next",
      "mov.b32 %r0, 0x80008000; fma.rn.bf16x2 =bf16x2, $bf16x2:product, $bf16x2:next, %r0",
    ],
    { sources },
  ),
  forms(
    "the NaN of a tensor's border",
    lines([...F16, ...BF16], "fma.rn.oob<|.relu>.<1> =<1>, $<1>:border, $<1>:border, $<1>:border"),
    {
      sources: {
        border: (random, type) =>
          BigInt(
            random.pick([0x7ff7, 0xfff7, 0x7fff, 0x3c00, 0x3f80, 0xc000, 0x4100]) +
              (type.endsWith("x2") ? random.pick([0x7ff7, 0x4000]) * 65536 : 0),
          ),
      },
    },
  ),
];
