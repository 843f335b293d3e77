// PTX ISA, "atom" and "red".
import { form, having, type Form } from "../forms.js";

const ORDER = "sem?=relaxed|acquire|release|acq_rel scope?=cta|cluster|gpu|sys hint?=L2::cache_hint";
const SPACE = "space?=global|shared|shared::cta|shared::cluster";

function readModifyWrite(opcodes: string, modifiers: string): Form {
  return form(opcodes, `${ORDER} ${modifiers}`, ({ vector = "v1", hint }, opcode) => {
    const data = `type*${vector.slice(1)}`;
    return `${opcode === "atom" ? `=${data}, ` : ""}[], ${data}${hint ? ", b64" : ""}`;
  });
}

const ATOMIC = { result: "perLane", reads: "coherently", writesMemory: true } as const;

export default {
  update: having(ATOMIC, [
    readModifyWrite("atom|red", `${SPACE} operation=and|or|xor type=b32|b64`),
    readModifyWrite("atom", `${SPACE} operation=exch type=b32|b64|b128`),
    readModifyWrite("atom|red", `${SPACE} operation=add|min|max type=u32|s32|u64|s64`),
    readModifyWrite("atom|red", `${SPACE} operation=inc|dec type=u32`),
    readModifyWrite("atom|red", `${SPACE} operation=add type=f32|f64`),
    readModifyWrite("atom|red", `${SPACE} operation=add noftz type=f16|f16x2|bf16|bf16x2`),
    readModifyWrite("atom|red", "space?=global operation=add vector=v2|v4 type=f32"),
    readModifyWrite("atom|red", "space?=global operation=add|min|max noftz vector=v2|v4|v8 type=f16|bf16"),
    readModifyWrite("atom|red", "space?=global operation=add|min|max noftz vector=v2|v4 type=f16x2|bf16x2"),
  ]),
  compareAndSwap: having(
    ATOMIC,
    form("atom", `${ORDER} ${SPACE} cas type=b16|b32|b64|b128`, "=type, [], type, type, b64?"),
  ),
};
