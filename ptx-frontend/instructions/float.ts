// PTX ISA, "Floating Point Instructions" and "Mixed Precision Floating Point Instructions", less the approximations.
import { form, pure, type Form } from "../forms.js";

const ROUND = "round=rn|rz|rm|rp";
const MAY_ROUND = "round?=rn|rz|rm|rp";
const MIXED = "sat? type=f32 narrow=f16|bf16";
const UNARY = "=type, type";
const BINARY = "=type, type, type";
const TERNARY = "=type, type, type, type";

function scalars(opcodes: string, rounding: string, singleOnly: string, operands: string): Form[] {
  return [
    form(opcodes, `${rounding} ${singleOnly} type=f32`, operands),
    form(opcodes, `${rounding} type=f64`, operands),
  ];
}

function arithmetic(opcodes: string, rounding: string, operands: string): Form[] {
  return [...scalars(opcodes, rounding, "ftz? sat?", operands), form(opcodes, `${rounding} ftz? type=f32x2`, operands)];
}

export default pure({
  add: [...arithmetic("add|sub", MAY_ROUND, BINARY), form("add|sub", `${MAY_ROUND} ${MIXED}`, "=type, narrow, type")],
  multiply: arithmetic("mul", MAY_ROUND, BINARY),
  multiplyAdd: [
    ...arithmetic("fma", ROUND, TERNARY),
    ...scalars("mad", ROUND, "ftz? sat?", TERNARY),
    form("fma", `${ROUND} ${MIXED}`, "=type, narrow, narrow, type"),
  ],
  divide: scalars("div", ROUND, "ftz?", BINARY),
  reciprocal: scalars("rcp", ROUND, "ftz?", UNARY),
  squareRoot: scalars("sqrt", ROUND, "ftz?", UNARY),
  sign: scalars("abs|neg", "", "ftz?", UNARY),
  copysign: form("copysign", "type=f32|f64", BINARY),
  extreme: [
    ...scalars("min|max", "", "ftz? NaN?", BINARY),
    form("min|max", "ftz? NaN? xorsign abs type=f32", BINARY),
    form("min|max", "ftz? NaN? abs? type=f32", TERNARY),
  ],
});
