// PTX ISA, "cvt" and "cvt.pack".
import { form, pure, type Form, type Modifiers } from "../forms.js";

const INTEGERS = "u8|u16|u32|u64|s8|s16|s32|s64";
const FLOATS = "f16|bf16|f32|f64";
const ROUND = "round=rn|rz|rm|rp";
const MAY_ROUND = "round?=rn|rz|rm|rp";
const WHOLE = "whole=rni|rzi|rmi|rpi";
const SMALL_PAIRS = "e4m3x2|e5m2x2|e2m3x2|e3m2x2|e2m1x2";
const SCALED = "scaled?=scaled::n2::ue8m0";

/** A conversion of one value. Only those from or to f32 have `.ftz`, and none of bf16 has `.sat`. */
function scalar(modifiers: string): Form {
  return form("cvt", `ftz? sat? ${modifiers}`, ({ ftz, sat, to, type }) => {
    const involves = (name: string): boolean => to === name || type === name;
    return (ftz && !involves("f32")) || (sat && involves("bf16")) ? undefined : "=to+, type+";
  });
}

/** Two f32 operands make a pair, as does one operand that is a pair already. */
function pair({ type }: Modifiers): string {
  return type === "f32" ? "=to+, type, type" : "=to+, type+";
}

function withScale(modifiers: Modifiers): string {
  return modifiers.scaled ? `${pair(modifiers)}, b16` : pair(modifiers);
}

export default pure({
  integerToInteger: scalar(`to=${INTEGERS} type=${INTEGERS}`),
  integerToFloat: scalar(`${ROUND} to=${FLOATS} type=${INTEGERS}`),
  floatToInteger: scalar(`${WHOLE} to=${INTEGERS} type=${FLOATS}`),
  floatToWhole: FLOATS.split("|").map((type) => scalar(`${WHOLE} to=${type} type=${type}`)),
  floatToFloat: [
    ...FLOATS.split("|").map((type) => scalar(`to=${type} type=${type}`)),
    scalar("to=f32|f64 type=f16"),
    scalar("to=f64 type=f32"),
    scalar(`${MAY_ROUND} to=f16|f32|f64 type=bf16`),
    scalar(`${MAY_ROUND} to=bf16 type=f16`),
    scalar(`${ROUND} to=f16|bf16 type=f32`),
    scalar(`${ROUND} to=f16|bf16|f32 type=f64`),
  ],
  toHalves: [
    form("cvt", "round=rn|rz relu? satfinite? to=f16|bf16 type=f32", ({ relu, satfinite }) =>
      relu || satfinite ? "=to+, type+" : undefined,
    ),
    form("cvt", "round=rn|rz relu? satfinite? to=f16x2|bf16x2 type=f32", pair),
  ],
  toTf32: form("cvt", "round=rn|rz relu? satfinite? to=tf32 type=f32", "=to, type+"),
  toTf32TiesAway: form("cvt", "rna satfinite? to=tf32 type=f32", "=to, type+"),
  toSmall: form("cvt", `rn satfinite relu? to=${SMALL_PAIRS} type=f32|f16x2|bf16x2`, pair),
  fromSmall: form("cvt", `rn relu? to=f16x2 type=${SMALL_PAIRS}`, pair),
  toScales: form("cvt", "round=rz|rp satfinite? to=ue8m0x2 type=f32|bf16x2", pair),
  fromScales: form("cvt", "rn to=bf16x2 type=ue8m0x2", pair),
  stochastic: [
    form("cvt", "rs relu? satfinite? to=f16x2|bf16x2 type=f32", "=to, type, type, b32"),
    form("cvt", "rs relu? satfinite to=e4m3x4|e5m2x4|e2m3x4|e3m2x4|e2m1x4 type=f32", "=to, type*4, b32"),
  ],
  toFixedPoint: form("cvt", `rn satfinite relu? ${SCALED} to=s2f6x2 type=f32|bf16x2`, withScale),
  fromFixedPoint: form("cvt", `rn satfinite? relu? ${SCALED} to=bf16x2 type=s2f6x2`, withScale),
  pack: [
    form("cvt", "pack sat to=u16|s16 type=s32", "=u32, type, type"),
    form("cvt", "pack sat to=u2|s2|u4|s4|u8|s8 type=s32 b32", "=u32, type, type, b32"),
  ],
});
