// PTX ISA, "Video Instructions".
import { form, pure, type Modifiers } from "../forms.js";

const SOURCES = "atype=u32|s32 btype=u32|s32";
const TYPES = `dtype=u32|s32 ${SOURCES}`;
const COMPARISON = `${SOURCES} comparison=eq|ne|lt|le|gt|ge`;
const SECONDARY = "secondary?=add|min|max";
const PACKED = ["vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax"].map((name) => `${name}2|${name}4`).join("|");
const PACKED_OPERANDS = "=u32., u32., u32., u32";

/** Without a secondary operation, the last source is what a part of the destination is merged into. */
function scalarOperands({ secondary }: Modifiers): string {
  return secondary ? "=u32, u32., u32., u32" : "=u32., u32., u32., u32?";
}

export default pure({
  scalar: [
    form("vadd|vsub|vabsdiff|vmin|vmax", `${TYPES} sat? ${SECONDARY}`, scalarOperands),
    form("vshl|vshr", `dtype=u32|s32 atype=u32|s32 btype=u32 sat? mode=clamp|wrap ${SECONDARY}`, scalarOperands),
    form("vset", `${COMPARISON} ${SECONDARY}`, scalarOperands),
  ],
  vmad: [
    form("vmad", `${TYPES} sat? scale?=shr7|shr15`, "=u32, -u32., -u32., -u32"),
    form("vmad", `${TYPES} po sat? scale?=shr7|shr15`, "=u32, u32., u32., u32"),
  ],
  packed: [
    form(PACKED, `${TYPES} sat?`, PACKED_OPERANDS),
    form(PACKED, `${TYPES} add`, PACKED_OPERANDS),
    form("vset2|vset4", `${COMPARISON} add?`, PACKED_OPERANDS),
  ],
});
