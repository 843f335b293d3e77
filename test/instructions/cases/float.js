import { sources } from "../float-operands.js";
import { expand, forms } from "../kernels.js";

const ROUND = "<rn|rz|rm|rp>";

function arithmetic(type, flags) {
  const [result, next] = [`=${type}`, `$${type}:next`];
  return expand(
    `<add|sub>.${ROUND}${flags}.${type} ${result}, $${type}:sum, ${next}`,
    `mul.${ROUND}${flags}.${type} ${result}, $${type}:product, ${next}`,
    `fma.${ROUND}${flags}.${type} ${result}, $${type}:product, ${next}, ${next}`,
  );
}

function others(type, ftz) {
  const [result, next] = [`=${type}`, `$${type}:next`];
  return expand(
    `div.${ROUND}${ftz}.${type} ${result}, $${type}:quotient, ${next}`,
    `rcp.${ROUND}${ftz}.${type} ${result}, $${type}`,
    `sqrt.${ROUND}${ftz}.${type} ${result}, $${type}:square`,
    `<abs|neg>${ftz}.${type} ${result}, $${type}`,
    `<min|max>${ftz}${type === "f32" ? "<|.NaN><|.xorsign.abs>" : ""}.${type} ${result}, $${type}, $${type}`,
  );
}

/** What LLVM is tempted to simplify: identities, and operations on nothing but constants. */
function withConstants(ftz) {
  const tiny = "<0f00000001|0f807fffff>";
  return expand(
    `<mul|div.rn>${ftz}.f32 =f32, $f32, <0f3f800000|0fbf800000|0f3f000000|0f7f000000>`,
    `<add|sub|add.rm|min|max>${ftz}.f32 =f32, $f32, <0f00000000|0f80000000|0f7fa00000>`,
    `fma.rn${ftz}.f32 =f32, $f32, 0f3f800000, <0f00000000|0f80000000>`,
    `fma.${ROUND}${ftz}.f32 =f32, $f32:angle, 0f437c0000, 0f4b400001`,
    `fma.<rn|rp>${ftz}.f32 =f32, ${tiny}, 0f7e000000, 0f3f800000`,
    `<mul.rn|mul.rp|div.rm|add.rz|max>${ftz}.f32 =f32, ${tiny}, 0f3e800001`,
    `<neg|sqrt.rp|rcp.rz>${ftz}.f32 =f32, ${tiny}`,
    `add${ftz}.sat.f32 =f32, <0f7fc00000|0f80000000>, 0f80000000`,
  );
}

const FLUSHING = [...arithmetic("f32", ".ftz"), ...others("f32", ".ftz")];
/** One instruction that keeps subnormals takes the whole kernel out of the hardware's flush mode. */
const KEEPS = "add.rn.f32 =f32, $f32, $f32";

const BORDERLINE = expand(
  "mul.<rn|rm|rp>.ftz.f32 =f32, $f32:above, $f32:below",
  "fma.<rn|rm|rp>.ftz.f32 =f32, $f32:above, $f32:below, 0f00000000",
  "mul.ftz.f32 %f0, $f32:above, $f32:below; add.ftz.f32 =f32, %f0, $f32:zero",
  "div.<rn|rp>.ftz.f32 =f32, $f32:above, $f32:same",
);

/** 2^-126 (1 + x) and 1 - x, whose product is short of 2^-126 by up to a unit in the last place. */
const borderline = {
  above: (random, _, thread) => 0x800000n + BigInt(47 * (thread % 64)) + (random.bits(1) << 31n),
  below: (random, _, thread) => 0x3f800000n - BigInt(94 * (thread % 64)) - random.bits(1),
  same: (random, _, thread) => 0x3f800000n + BigInt(47 * (thread % 64)) + random.bits(1),
  zero: (random) => random.bits(1) << 31n,
};

export default [
  forms("f32", [...arithmetic("f32", ""), ...others("f32", ""), "copysign.f32 =f32, $f32, $f32"], { sources }),
  forms("f64", [...arithmetic("f64", ""), ...others("f64", ""), "copysign.f64 =f64, $f64, $f64"], { sources }),
  forms("ftz", FLUSHING, { sources }),
  forms("ftz among instructions without it", [KEEPS, ...FLUSHING], { sources }),
  forms("sat", arithmetic("f32", ".sat"), { sources }),
  forms("ftz and sat", arithmetic("f32", ".ftz.sat"), { sources }),
  forms("mad", expand("mad.<rn|rz>.<f32|f64> =<2>, $<2>:product, $<2>:next, $<2>:next"), { sources }),
  forms("just below the smallest normal number", BORDERLINE, { sources: borderline }),
  forms("just below the smallest normal number, not in flush mode", [KEEPS, ...BORDERLINE], { sources: borderline }),
  forms(
    "squares, whose error may underflow",
    expand(
      ".reg .<f32|f64> x; mov.<1> x, $<1>; mul.rp.<1> =<1>, x, x",
      ".reg .<f32|f64> x; mov.<1> x, $<1>; fma.<rz|rm>.<1> =<1>, x, x, $<1>",
    ),
  ),
  forms("a huge factor of a small sum", ["fma.rz.f32 =f32, 0fe4673313, 0f80000001, $f32"]),
  forms("constants", withConstants(""), { sources }),
  forms("constants with ftz", withConstants(".ftz"), { sources }),
];
