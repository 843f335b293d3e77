// PTX ISA, "Comparison and Selection Instructions", "Half Precision Comparison Instructions" and "testp".
import { form, pure, type Form } from "../forms.js";

const EQUALITY = "eq|ne";
const ORDER = `${EQUALITY}|lt|le|gt|ge`;
const FLOAT = `${ORDER}|equ|neu|ltu|leu|gtu|geu|num|nan`;
const VALUES = "b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64";

/** The types compared, their tests, and the types that `set` can make of the outcome. */
const COMPARISONS = [
  ["b16|b32|b64", EQUALITY, "u32|s32|f32|f16|bf16"],
  ["s16|s32|s64", ORDER, "u32|s32|f32|f16|bf16"],
  ["u16|u32|u64", `${ORDER}|lo|ls|hi|hs`, "u32|s32|f32|f16|bf16"],
  ["f32", `${FLOAT} ftz?`, "u32|s32|f32|f16|bf16"],
  ["f64", FLOAT, "u32|s32|f32|f16|bf16"],
  ["f16", `${FLOAT} ftz?`, "u16|s16|u32|s32|f16|bf16"],
  ["bf16", FLOAT, "u16|s16|u32|s32|bf16"],
  ["f16x2", `${FLOAT} ftz?`, "u32|s32|f16x2"],
  ["bf16x2", FLOAT, "u32|s32|bf16x2"],
] as const;

function comparison(opcode: string, modifiers: string, destinations: string): Form {
  return form(opcode, `${modifiers} logic?=and|or|xor`, ({ logic }) =>
    logic ? `${destinations}, type, type, pred` : `${destinations}, type, type`,
  );
}

export default pure({
  setp: COMPARISONS.map(([types, tests]) => comparison("setp", `test=${tests} type=${types}`, "=pred, |pred")),
  set: COMPARISONS.map(([types, tests, to]) => comparison("set", `test=${tests} to=${to} type=${types}`, "=to")),
  slct: [
    form("slct", `to=${VALUES} type=s32`, "=to, to, to, type"),
    form("slct", `ftz? to=${VALUES} type=f32`, "=to, to, to, type"),
  ],
  testp: form("testp", "test=finite|infinite|number|notanumber|normal|subnormal type=f32|f64", "=pred, type"),
});
