// PTX ISA, "Half Precision Floating Point Instructions", less the approximations.
import { form, pure, type Form } from "../forms.js";

const F16 = "type=f16|f16x2";
const BF16 = "type=bf16|bf16x2";
const BINARY = "=type, type, type";
const TERNARY = "=type, type, type, type";

function halves(opcodes: string, modifiers: string, f16Only: string, operands: string): Form[] {
  return [form(opcodes, `${modifiers} ${f16Only} ${F16}`, operands), form(opcodes, `${modifiers} ${BF16}`, operands)];
}

export default pure({
  add: halves("add|sub", "round?=rn", "ftz? sat?", BINARY),
  multiply: halves("mul", "round?=rn", "ftz? sat?", BINARY),
  multiplyAdd: [
    form("fma", `round=rn ftz? sat? ${F16}`, TERNARY),
    form("fma", `round=rn ftz? relu ${F16}`, TERNARY),
    // The manual lists only .rn, but NVIDIA's assembler takes all four.
    form("fma", `round=rn|rz|rm|rp relu? ${BF16}`, TERNARY),
    ...halves("fma", "round=rn oob relu?", "", TERNARY),
  ],
  sign: halves("abs|neg", "", "ftz?", "=type, type"),
  extreme: [...halves("min|max", "NaN?", "ftz?", BINARY), ...halves("min|max", "NaN? xorsign abs", "ftz?", BINARY)],
});
