// PTX ISA, "Data Movement and Conversion Instructions": between registers, and between state spaces.
import { form, having, pure } from "../forms.js";

const TYPES = "type=b16|b32|b64|u16|u32|u64|s16|s32|s64|f32|f64";
const SPACES = "space=const|global|local|shared|shared::cta|shared::cluster|param|param::entry";
const SPLITS = [
  ["b16", "b8*2"],
  ["b32", "b16*2"],
  ["b32", "b8*4"],
  ["b64", "b32*2"],
  ["b64", "b16*4"],
  ["b128", "b64*2"],
  ["b128", "b32*4"],
] as const;

/** One address means other bytes in each thread. */
const ON_STACK = { result: "perLane" } as const;

export default pure({
  mov: having(
    ({ v2, v4 }) => ({ isCopy: !v2 && !v4 }),
    [
      form("mov", `${TYPES}|pred|b128`, "=type, type"),
      form("mov", `v2 ${TYPES}`, "=type*2, type*2"),
      form("mov", `v4 ${TYPES}`, "=type*4, type*4"),
    ],
  ),
  pack: SPLITS.map(([whole, parts]) => form("mov", `type=${whole}`, `=type, ${parts}`)),
  unpack: SPLITS.map(([whole, parts]) => form("mov", `type=${whole}`, `=${parts}, type`)),
  selp: form("selp", TYPES, "=type, type, type, pred"),
  toGeneric: having(
    ({ space }) => (space === "local" ? ON_STACK : {}),
    form("cvta", `${SPACES} type=u32|u64`, "=type, type"),
  ),
  fromGeneric: form("cvta", `to ${SPACES} type=u32|u64`, "=type, type"),
  isspacep: ["u64", "u32"].map((type) => form("isspacep", SPACES, `=pred, ${type}`)),
  alloca: having(ON_STACK, form("alloca", "type=u32|u64", "=type, type, #?")),
  stacksave: having(ON_STACK, form("stacksave", "type=u32|u64", "=type")),
  stackrestore: form("stackrestore", "type=u32|u64", "type"),
});
