import { expand, forms, modelled } from "../kernels.js";
import { Random } from "../operands.js";

const ALL = "<s16|u16|s32|u32|s64|u64>";
const WORDS = "<s32|u32|s64|u64>";

/** Of any length, and often one beside a power of two, where a float rounds furthest. */
function ofLength(random, bits) {
  const top = 1n << BigInt(bits - 1);
  return [top, 2n * top - 1n, top | (top >> 23n), top | (random.bits(64) % top)][Math.min(random.below(6), 3)];
}

/** A multiple of the thread's divisor, or the number just before one, since an estimate that is off shows there. */
function hardDivisions(bits) {
  const divisor = (_random, _type, thread) => ofLength(new Random(`divisor ${thread}`), 1 + (thread % bits));
  const dividend = (random, type, thread) => {
    const near = ofLength(random, 1 + (thread % bits) + random.below(bits - (thread % bits)));
    return BigInt.asUintN(bits, near - (near % divisor(random, type, thread)) - BigInt(random.below(2)));
  };
  return { sources: { divisor, dividend }, blocks: 64 };
}

const signed = (operation) => (a, b) => BigInt.asUintN(32, operation(BigInt.asIntN(32, a), BigInt.asIntN(32, b)));

export default [
  forms(
    "add and sub",
    expand(
      `<add|sub>.${ALL} =<2>, $<2>, $<2>`,
      "<add|sub>.sat.s32 =s32, $s32, $s32",
      "add.<s16x2|u16x2> =<1>, $<1>, $<1>",
    ),
  ),
  forms("mul and mad", expand(`mul.<lo|hi>.${ALL} =<2>, $<2>, $<2>`, `mad.<lo|hi>.${ALL} =<2>, $<2>, $<2>, $<2>`)),
  forms(
    "wide, 24-bit and saturating products",
    expand(
      "mul.wide.<s|u>16 =b32, $b16, $b16",
      "mul.wide.<s|u>32 =b64, $b32, $b32",
      "mad.wide.<s|u>16 =b32, $b16, $b16, $b32",
      "mad.wide.<s|u>32 =b64, $b32, $b32, $b64",
      "mul24.<lo|hi>.<s|u>32 =b32, $b32, $b32",
      "mad24.<lo|hi>.<s|u>32 =b32, $b32, $b32, $b32",
      "<mad|mad24>.hi.sat.s32 =b32, $b32, $b32, $b32",
    ),
  ),
  forms("div and rem", expand(`<div|rem>.${ALL} =<2>, $<2>, $<2>`)),
  modelled(
    "64-bit divisions with quotients of every length",
    [
      ["div.u64 =u64, $u64:dividend, $u64:divisor", (a, b) => a / b],
      ["rem.u64 =u64, $u64:dividend, $u64:divisor", (a, b) => a % b],
    ],
    hardDivisions(64),
  ),
  modelled(
    "32-bit divisions with quotients of every length",
    [
      ["div.u32 =u32, $u32:dividend, $u32:divisor", (a, b) => a / b],
      ["rem.u32 =u32, $u32:dividend, $u32:divisor", (a, b) => a % b],
      ["div.s32 =s32, $s32:dividend, $s32:divisor", signed((a, b) => a / b)],
      ["rem.s32 =s32, $s32:dividend, $s32:divisor", signed((a, b) => a % b)],
    ],
    hardDivisions(32),
  ),
  forms("div and rem by constants", expand("<div|rem>.<s16|u16|s32|u32|s64> =<2>, $<2>, <-1|7|-8>")),
  forms(
    "min, max, abs, neg and sad",
    expand(
      "<min|max>.<s16|u16|s32|u32|s64|u64|s16x2|u16x2> =<2>, $<2>, $<2>",
      "<min|max>.relu.<s32|s16x2> =<2>, $<2>, $<2>",
      "<abs|neg>.<s16|s32|s64> =<2>, $<2>",
      `sad.${ALL} =<1>, $<1>, $<1>, $<1>`,
    ),
  ),
  forms("dot products", expand("<dp4a|dp2a.lo|dp2a.hi>.<s|u>32.<s|u>32 =b32, $b32:random, $b32:random, $b32")),
  forms(
    "carry chains",
    expand(
      `<add|sub>.cc.${WORDS} =<2>, $<2>, $<2>; <1>c.cc.<2> =<2>, $<2>, $<2>; <1>c.<2> =<2>, $<2>, 0`,
      `mad.<lo|hi>.cc.${WORDS} =<2>, $<2>, $<2>, $<2>; madc.<1>.cc.<2> =<2>, $<2>, $<2>, $<2>; addc.<2> =<2>, 0, 0`,
    ),
  ),
  forms(
    "a carry read by the other operation",
    expand(
      "add.cc.<u32|u64> =<1>, $<1>, $<1>; subc.cc.<1> =<1>, $<1>, $<1>; addc.<1> =<1>, 0, 0",
      "sub.cc.<u32|u64> =<1>, $<1>, $<1>; addc.cc.<1> =<1>, $<1>, $<1>; subc.<1> =<1>, 0, 0",
    ),
  ),
];
