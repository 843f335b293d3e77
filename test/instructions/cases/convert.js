import { sources } from "../float-operands.js";
import { expand, forms } from "../kernels.js";

const INTEGER = "<u8|s8|u16|s16|u32|s32|u64|s64>";
const ROUND = "<rn|rz|rm|rp>";
const WHOLE = "<rni|rzi|rmi|rpi>";
const SINGLE = "$f32:narrowed";

const group = (name, ...templates) => forms(name, expand(...templates), { sources });

const FLUSHING = [
  `cvt.${ROUND}.ftz.<f16|bf16>.f32 =<2>, ${SINGLE}`,
  `cvt.${ROUND}.ftz<|.sat>.f32.f64 =f32, $f64:narrowed`,
  `cvt.${WHOLE}.ftz.<s16|u32|s64|f32>.f32 =<2>, $f32`,
  "cvt.ftz<|.sat>.<f32|f64>.f32 =<2>, $f32",
  "cvt.ftz.f32.<f16|bf16> =f32, $<1>",
];

/** These claim to work in either mode. */
const INDIFFERENT = [
  `cvt.${ROUND}.<f16|bf16>.f32 =<2>, ${SINGLE}`,
  `cvt.${ROUND}.f16.f64 =f16, $f64:narrowed`,
  `cvt.${ROUND}.f16.bf16 =f16, $bf16`,
  `cvt.${ROUND}.bf16.f16 =bf16, $f16`,
  "cvt.f32.<f16|bf16|f32> =f32, $<1>",
  "cvt.<rni|rzi>.<f32|bf16>.<2> =<2>, $<2>",
  `cvt.<rn|rz><|.relu><|.satfinite>.<f16|bf16>.f32 =<4>, ${SINGLE}`,
  `cvt.<rn|rz><|.relu>.tf32.f32 =tf32, ${SINGLE}`,
  `cvt.<rn|rz><|.relu.satfinite>.<f16x2|bf16x2>.f32 =<3>, ${SINGLE}, ${SINGLE}`,
  `cvt.rna<|.satfinite>.tf32.f32 =tf32, ${SINGLE}`,
  `cvt.rn.satfinite<|.relu>.<e4m3x2|e5m2x2>.f32 =<2>, ${SINGLE}, ${SINGLE}`,
];

export default [
  group("integers", `cvt.${INTEGER}.${INTEGER} =<1>, $<2>`),
  group(
    "saturating integers",
    "cvt.sat.<u8|s8>.<u16|s16|u32|s32|u64|s64> =<1>, $<2>",
    "cvt.sat.<u16|s16>.<u32|s32|u64|s64> =<1>, $<2>",
    "cvt.sat.<u32|s32>.<u64|s64> =<1>, $<2>",
    "cvt.sat.u<8|16|32|64>.s<1> =u<1>, $s<1>",
    "cvt.sat.s<8|16|32|64>.u<1> =s<1>, $u<1>",
    "cvt.sat.u64.<s8|s32> =u64, $<1>",
    "cvt.pack.sat.<u16|s16>.s32 =u32, $s32, $s32",
    "cvt.pack.sat.<u2|s2|u4|s4|u8|s8>.s32.b32 =u32, $s32, $s32, $b32",
  ),
  group(
    "wider registers",
    "cvt.<s8|u16|s32>.<u8|s16|s64> =b64, $b64",
    "cvt.rzi.<s8|u16|s32>.f32 =b64, $f32:narrowed",
    "cvt.rn.f16.s8 =b32, $b32",
  ),
  ...["f16", "bf16", "f32", "f64"].flatMap((type) => [
    group(`integers to ${type}`, `cvt.${ROUND}.${type}.<s16|u16|u32|s32|u64|s64> =${type}, $<2>:integerTie`),
    group(
      `${type} to whole numbers`,
      `cvt.${WHOLE}.<${type === "bf16" ? "" : "u8|s8|"}u16|s16|u32|s32|u64|s64|${type}>.${type} =<2>, $${type}:narrowed`,
    ),
  ]),
  group(
    "floats",
    `cvt.${ROUND}.<bf16|f32>.f64 =<2>, $f64:narrowed`,
    "cvt.f64.<f16|bf16|f32|f64> =f64, $<1>",
    "cvt.<f16|bf16>.<f16|bf16> =<1>, $<2>",
    "cvt.rn.satfinite<|.relu>.<e4m3x2|e5m2x2>.f16x2 =<2>, $f16x2:narrowed",
    "cvt.rn<|.relu>.f16x2.<e4m3x2|e5m2x2> =f16x2, $<2>:random",
    ...INDIFFERENT,
  ),
  group(
    "sat",
    "cvt.sat.<f32|f64>.<f16|f32> =<1>, $<2>",
    "cvt<|.rni|.rpi>.sat.<f16|f64>.<2> =<2>, $<2>",
    "cvt.<rn|rp>.sat.f16.<f32|f64> =f16, $<2>",
    "cvt.<rn|rm>.sat.<f16|f32|f64>.<s8|u32> =<2>, $<3>",
  ),
  group("ftz", ...FLUSHING, ...INDIFFERENT),
  group("ftz among instructions without it", "add.rn.f32 =f32, $f32, $f32", ...FLUSHING),
  group(
    "constants out of range",
    "cvt.<rzi|rni>.<u8|s16|s32|u32|s64>.f32 =<2>, <0f7fc00000|0fff800000|0f4f000000|0fcf000001|0f60000000>",
    "cvt.rzi.<s8|s32|u32>.f64 =<1>, <0d7ff8000000000000|0d41e0000000000000|0dc3f0000000000000>",
  ),
  group(
    "an operation rounds before a conversion does",
    "<mul|add>.rn.f32 %f0, $f32:narrowed, $f32:angle; cvt.rn.f16.f32 =f16, %f0",
    "cvt.f32.f16 %f0, $f16; fma.rn.f32 %f0, %f0, $f32:angle, $f32:narrowed; cvt.rn.f16.f32 =f16, %f0",
    "cvt.rn.f32.f64 %f0, $f64:narrowed; cvt.rn.f16.f32 =f16, %f0",
    "cvt.rn.f32.s32 %f0, $s32:integerTie; cvt.rzi.s32.f32 =s32, %f0",
    "cvt.rzi.s32.f32 %r0, $f32:narrowed; cvt.rn.f32.s32 =f32, %r0",
  ),
];
