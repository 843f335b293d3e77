// PTX ISA, "Logic and Shift Instructions", with the integer instructions that work on bits and bytes.
import { form, pure } from "../forms.js";

const BITS = "type=b16|b32|b64";
const NUMBERS = "type=s32|u32|s64|u64";

export default pure({
  logic: form("and|or|xor", `${BITS}|pred`, "=type, type, type"),
  not: form("not", `${BITS}|pred`, "=type, type"),
  cnot: form("cnot", BITS, "=type, type"),
  lop3: [
    form("lop3", "type=b32", "=b32, b32, b32, b32, #"),
    form("lop3", "combine=and|or type=b32", "=b32, |pred, b32, b32, b32, #, pred"),
  ],
  shift: [form("shl", BITS, "=type, type, u32"), form("shr", `${BITS}|s16|u16|s32|u32|s64|u64`, "=type, type, u32")],
  shf: form("shf", "direction=l|r mode=clamp|wrap b32", "=b32, b32, b32, u32"),
  popc: form("popc", "type=b32|b64", "=u32, type"),
  clz: form("clz", "type=b32|b64", "=u32, type"),
  brev: form("brev", "type=b32|b64", "=type, type"),
  bfind: form("bfind", `shiftamt? ${NUMBERS}`, "=u32, type"),
  fns: form("fns", "b32", "=b32, b32, b32, b32"),
  bfe: form("bfe", NUMBERS, "=type, type, u32, u32"),
  bfi: form("bfi", "type=b32|b64", "=type, type, type, u32, u32"),
  szext: form("szext", "mode=clamp|wrap type=s32|u32", "=type, type, u32"),
  bmsk: form("bmsk", "mode=clamp|wrap b32", "=b32, u32, u32"),
  prmt: form("prmt", "b32 mode?=f4e|b4e|rc8|ecl|ecr|rc16", "=b32, b32, b32, b32"),
});
