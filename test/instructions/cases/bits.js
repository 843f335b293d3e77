import { expand, forms, modelled } from "../kernels.js";

const TABLES = Array.from({ length: 24 }, (_, index) => (index * 107 + 1) & 255).join("|");
const sources = {
  step: (random) => BigInt.asUintN(32, BigInt(random.below(25) - 12)),
  byte: (random) => BigInt(random.below(random.pick([70, 256]))),
};

/** A line and its answer, for a constant selector with only one source. */
function permutation(selector) {
  const byte = (word, nibble) => (word >> (8n * (nibble & 3n))) & 255n;
  const choose = (word, nibble) => (nibble < 8n ? byte(word, nibble) : 255n * (byte(word, nibble) >> 7n));
  const permute = (a, b) =>
    [0n, 4n, 8n, 12n].reduce((result, at) => {
      const nibble = (BigInt(selector) >> at) & 15n;
      return result | (choose(nibble & 4n ? b : a, nibble) << (2n * at));
    }, 0n);
  return [`prmt.b32 =b32, $b32:random, $b32:random, ${selector}`, permute];
}

export default [
  modelled("prmt for the signs of one word", [0xba98, 0x89ab, 0x8880, 0xa2b3, 0xd5e7, 0x4c6f].map(permutation)),
  forms(
    "logic",
    expand(
      "<and|or|xor>.<pred|b16|b32|b64> =<2>, $<2>, $<2>",
      "not.<pred|b16|b32|b64> =<1>, $<1>",
      "cnot.<b16|b32|b64> =<1>, $<1>",
    ),
  ),
  forms(
    "lop3",
    expand(
      `lop3.b32 =b32, $b32, $b32, $b32, <${TABLES}>`,
      "lop3.<and|or>.b32 =b32|=pred, $b32, $b32, $b32, 0x80, $pred",
    ),
  ),
  forms(
    "shifts",
    expand(
      "shl.<b16|b32|b64> =<1>, $<1>, $u32:amount",
      "shr.<b16|s16|u32|s32|u64|s64> =<1>, $<1>, $u32:amount",
      "<shl.b32|shr.u32|shr.s32> =b32, $b32, <31|32|200>",
      "shf.<l|r>.<clamp|wrap>.b32 =b32, $b32, $b32, $u32:amount",
    ),
  ),
  forms(
    "counting and finding",
    expand(
      "<popc|clz>.<b32|b64> =u32, $<2>",
      "brev.<b32|b64> =<1>, $<1>",
      "bfind<|.shiftamt>.<s32|u32|s64|u64> =u32, $<2>",
      "fns.b32 =b32, $b32:random, $u32:lane, $s32:step",
      "fns.b32 =b32, $b32, $u32:lane, <0|1|-1|32|-33>",
    ),
    { sources },
  ),
  forms(
    "fields",
    expand(
      "bfe.<s32|u32|s64|u64> =<1>, $<1>, $u32:byte, $u32:byte",
      "bfe.<s32|u32|s64|u64> =<1>, $<1>, $u32:amount, $u32:amount",
      "bfi.<b32|b64> =<1>, $<1>, $<1>, $u32:amount, $u32:amount",
      "bfe.<s32|s64|u64> =<1>, $<1>, $u32, $u32",
      "bfi.<b32|b64> =<1>, $<1>, $<1>, $u32, $u32",
      "bfe.<s32|u64> =<1>, $<1>, <3|30>, <0|5|40>",
      "bfi.<b32|b64> =<1>, $<1>, $<1>, $u32:byte, $u32:byte",
      "bfi.b32 =b32, $b32, $b32, <0|28>, <0|8|31>",
      "bfi.b32 =b32, $b32, $b32, 0, 32",
      "szext.<clamp|wrap>.<s|u>32 =b32, $b32, $u32:amount",
      "bmsk.<clamp|wrap>.b32 =b32, $u32:amount, $u32:amount",
    ),
    { sources },
  ),
  forms(
    "prmt",
    expand(
      "prmt.b32<|.f4e|.b4e|.rc8|.ecl|.ecr|.rc16> =b32, $b32:random, $b32:random, $b32:random",
      "prmt.b32 =b32, $b32:random, $b32:random, <0x7531|0x9991|0xfedc|0x10c48>",
    ),
  ),
];
