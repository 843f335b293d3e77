// What instructions mean for sm_10 to sm_13, and in the versions of PTX that let a modifier be left out.
import { sources as floats } from "../float-operands.js";
import { expand, forms } from "../kernels.js";
import { operand } from "../operands.js";

const sources = {
  ...floats,
  subnormal: (random, type) => (random.below(2) ? operand(random, type) : random.bits(32) & 0x807fffffn),
  /** An f64 that is subnormal as an f32. */
  tiny: (random) => (random.bits(64) & 0x800fffffffffffffn) | (BigInt(870 + random.below(30)) << 52n),
};

const EXACT = expand(
  "<add|sub><|.rz|.sat>.f32 =f32, $f32:sum, $f32:next",
  "mul<|.rn|.rz>.f32 =f32, $f32:product, $f32:next",
  "mad<|.sat>.f32 =f32, $f32:product, $f32:next, $f32:next",
  "<abs|neg>.f32 =f32, $f32:subnormal",
  "<min|max>.f32 =f32, $f32:subnormal, $f32:subnormal",
  "setp.<eq|lt|gtu>.f32 =pred, $f32:subnormal, $f32:subnormal",
  "set.ge.u32.f32 =u32, $f32:subnormal, $f32:subnormal",
  "slct.b32.f32 =b32, $b32, $b32, $f32:subnormal",
  "selp.f32 =f32, $f32:subnormal, $f32:subnormal, $pred",
  "cvt<|.sat|.rpi>.f32.f32 =f32, $f32:subnormal",
  "cvt.<rpi|rmi>.<s16|s32|s64|u64>.f32 =<2>, $f32:subnormal",
  "cvt.<rn|rp>.f16.f32 =f16, $f32:subnormal",
  "cvt.f32.f16 =f32, $f16",
);
const DOUBLES = ["cvt.f64.f32 =f64, $f32:subnormal", "cvt.rn.f32.f64 =f32, $f64:tiny", "add.f64 =f64, $f64, $f64"];

function approximations(name, approx, options) {
  const group = (what, template, tolerance) =>
    forms(`${name}: ${what}`, expand(template), { sources, ...options, ...tolerance });
  return [
    group("roots", `<rcp|sqrt|rsqrt|ex2>${approx}.f32 =f32, $f32<|:subnormal|:narrowed>`, { ulp: 4 }),
    group("div", `div${approx && "<.approx|.full>"}.f32 =f32, $f32:subnormal, $f32`, { ulp: 4 }),
    group("lg2", `lg2${approx}.f32 =f32, $f32:subnormal`, { ulp: 8, abs: 2 ** -21 }),
    group("sin and cos", `<sin|cos>${approx}.f32 =f32, $f32:angle`, { abs: 2 ** -19.5 }),
  ];
}

/** The label tells the comparison that a product is flushed, and so may differ where it rounds up to 2^-126. */
function flushing({ slots, ...rest }) {
  const spelt = (label) => label.replace(/^((?:mul|mad)(?:\.rn)?)/, "$1.ftz");
  return { ...rest, slots: slots.map((slot) => ({ ...slot, label: spelt(slot.label) })) };
}

const old = (version, target = "sm_13") => ({ sources, version, target });

export default [
  ...["1.3", "1.4", "1.5", "8.0"].map((version) =>
    flushing(forms(`sm_13 in PTX ${version}`, [...EXACT, ...DOUBLES], old(version))),
  ),
  ...approximations("PTX 1.3", "", old("1.3", "sm_10")),
  ...approximations("PTX 1.4", ".approx", old("1.4", "sm_10")),
  forms(
    "doubles with no rounding",
    ["div.f64 =f64, $f64, $f64", "sqrt.f64 =f64, $f64", "mad.f64 =f64, $f64:product, $f64:next, $f64:next"],
    old("1.3"),
  ),
  forms("rsqrt.f64 with no .approx", ["rsqrt.f64 =f64, $f64"], { ...old("1.3"), ulp: 2 }),
  forms("mad with no rounding for sm_20", expand("mad<|.ftz|.sat>.f32 =f32, $f32:product, $f32:next, $f32:next"), {
    ...old("3.1", "sm_20"),
  }),
];
