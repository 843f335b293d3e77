import { sources } from "../float-operands.js";
import { expand, forms } from "../kernels.js";

const FLOAT = "<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>";
const FLUSHING = expand(
  `setp.${FLOAT}.ftz.f32 =pred, $f32:sum, $f32:next`,
  "setp.<eq|lt|geu>.ftz.f32 =pred, $f32, <0f00000000|0f00000001|0f3f800000>",
  "set.<eq|ltu>.ftz.<u32|f32|f16>.f32 =<2>, $f32, $f32",
  "slct.ftz.<b16|f32|s64>.f32 =<1>, $<1>, $<1>, $f32",
);

export default [
  forms(
    "integers",
    expand(
      "setp.<eq|ne|lt|le|gt|ge>.<s16|u16|s32|u32|s64|u64> =pred, $<2>, $<2>",
      "setp.<lo|ls|hi|hs>.<u16|u32|u64> =pred, $<2>, $<2>",
      "setp.<eq|ne>.<b16|b32|b64> =pred, $<2>, $<2>",
    ),
  ),
  forms("floats", expand(`setp.${FLOAT}.<f32|f64|f16|bf16> =pred, $<2>:sum, $<2>:next`), { sources }),
  forms("ftz", FLUSHING, { sources }),
  forms("ftz among instructions without it", ["setp.lt.f32 =pred, $f32, $f32", ...FLUSHING], { sources }),
  forms(
    "pairs and logic",
    expand(
      "setp.<le|neu>.<f16x2|bf16x2> =pred|=pred, $<2>:sum, $<2>:next",
      "setp.<eq|gt>.ftz.f16x2 =pred|=pred, $f16x2, $f16x2",
      "setp.lt.<and|or|xor>.<s32|f32|f16x2> =pred|=pred, $<2>, $<2>, <|!>$pred",
      "setp.ge.f64 _|=pred, $f64, $f64",
    ),
    { sources },
  ),
  forms(
    "set",
    expand(
      "set.lt.<u32|s32|f32|f16|bf16>.<s16|u32|s64|f32|f64> =<1>, $<2>, $<2>",
      "set.geu.<u16|s32>.<f16|bf16> =<1>, $<2>, $<2>",
      "set.le<|.ftz>.f16.f16 =f16, $f16, $f16",
      "set.le.bf16.f16 =bf16, $f16, $f16",
      "set.gt.<u32|f16x2>.f16x2 =<1>, $f16x2, $f16x2",
      "set.gt.<s32|bf16x2>.bf16x2 =<1>, $bf16x2, $bf16x2",
      "set.ne.<and|or|xor>.u32.<b32|f16x2> =u32, $<2>, $<2>, !$pred",
    ),
  ),
  forms(
    "slct and testp",
    expand(
      "slct.<b16|u32|f32|f64>.<s32|f32> =<1>, $<1>, $<1>, $<2>",
      "testp.<finite|infinite|number|notanumber|normal|subnormal>.<f32|f64> =pred, $<2>",
    ),
  ),
];
