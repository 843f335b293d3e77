// PTX ISA, "Integer Arithmetic Instructions" and "Extended-Precision Integer Arithmetic Instructions".
import { form, having, pure, type Effects, type Modifiers } from "../forms.js";

const TYPES = "type=s16|u16|s32|u32|s64|u64";
const PACKED = "s16x2|u16x2|s8x4|u8x4";
const WORDS = "type=s32|u32|s64|u64";
const BINARY = "=type, type, type";
const TERNARY = "=type, type, type, type";

function doubled({ type = "" }: Modifiers): string {
  return type.replace(/\d+/, (bits) => String(2 * Number(bits)));
}

/** The carry flag is an operand that no instruction names. */
const withCarry: Effects = (_, opcode) => (opcode.endsWith("c") ? { result: "perLane" } : {});

export default pure({
  add: [form("add|sub", `${TYPES}|${PACKED}`, BINARY), form("add|sub", `sat type=s32|u32|${PACKED}`, BINARY)],
  multiply: [
    form("mul", `half=lo|hi ${TYPES}`, BINARY),
    form("mul", "half=wide type=s16|u16|s32|u32", (modifiers) => `=${doubled(modifiers)}, type, type`),
    form("mul24", "half=lo|hi type=s32|u32", BINARY),
  ],
  multiplyAdd: [
    form("mad", `half=lo|hi ${TYPES}`, TERNARY),
    form("mad", "half=wide type=s16|u16|s32|u32", (each) => `=${doubled(each)}, type, type, ${doubled(each)}`),
    form("mad24", "half=lo|hi type=s32|u32", TERNARY),
    form("mad|mad24", "half=hi sat type=s32", TERNARY),
  ],
  sad: form("sad", TYPES, TERNARY),
  divide: form("div|rem", TYPES, BINARY),
  abs: form("abs", "type=s16|s32|s64", "=type, type"),
  neg: form("neg", "type=s16|s32|s64|s8x4", "=type, type"),
  extreme: [form("min|max", `${TYPES}|${PACKED}`, BINARY), form("min|max", "relu type=s32|s16x2|s8x4", BINARY)],
  dp4a: form("dp4a", "type=s32|u32 btype=s32|u32", "=u32, type, btype, u32"),
  dp2a: form("dp2a", "half=lo|hi type=s32|u32 btype=s32|u32", "=u32, type, btype, u32"),
  addWithCarry: having(withCarry, [form("add|sub", `cc ${WORDS}`, BINARY), form("addc|subc", `cc? ${WORDS}`, BINARY)]),
  multiplyAddWithCarry: having(withCarry, [
    form("mad", `half=lo|hi cc ${WORDS}`, TERNARY),
    form("madc", `half=lo|hi cc? ${WORDS}`, TERNARY),
  ]),
});
