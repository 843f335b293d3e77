// Each tolerance is the manual's bound, once for NVIDIA's result and once for ours.
import { sources } from "../float-operands.js";
import { expand, forms } from "../kernels.js";

function single(ftz, suffix = "", extra = []) {
  const group = (name, template, tolerance) =>
    forms(`${name}${ftz}${suffix}`, [...expand(template), ...extra], { sources, ...tolerance });
  return [
    group("rcp", `rcp.approx${ftz}.f32 =f32, $f32`, { ulp: 2 }),
    group("roots and ex2", `<sqrt|rsqrt|ex2>.approx${ftz}.f32 =f32, $f32<|:narrowed>`, { ulp: 4 }),
    group("div", `div.<approx|full>${ftz}.f32 =f32, $f32, $f32`, { ulp: 4 }),
    group("lg2", `lg2.approx${ftz}.f32 =f32, $f32`, { ulp: 8, abs: 2 ** -21 }),
    group("sin and cos", `<sin|cos>.approx${ftz}.f32 =f32, $f32:angle`, { abs: 2 ** -19.5 }),
  ];
}

export default [
  ...single(""),
  ...single(".ftz"),
  ...single(".ftz", " among instructions without it", ["add.rn.f32 =f32, $f32, $f32"]),
  forms("tanh", expand("tanh.approx.f32 =f32, $f32<|:angle>"), { sources, ulp: 2 ** 14 }),
  forms(
    "half precision",
    expand(
      "tanh.approx.<f16|f16x2|bf16|bf16x2> =<1>, $<1>",
      "ex2.approx.<f16|f16x2> =<1>, $<1>",
      "ex2.approx.ftz.<bf16|bf16x2> =<1>, $<1>",
    ),
    { ulp: 4 },
  ),
  forms("the upper word of an f64", expand("<rcp|rsqrt>.approx.ftz.f64 =f64, $f64"), { ulp: 2 ** 34 }),
  forms("rsqrt.f64", ["rsqrt.approx.f64 =f64, $f64"], { ulp: 2 }),
];
