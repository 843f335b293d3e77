// PTX ISA, "Asynchronous copy", bar the tensor and multicast forms.
import { form, having, type Modifiers } from "../forms.js";
import { PURE } from "../properties.js";

const HINT = "hint?=L2::cache_hint";
const SIGNALLED = "signal=mbarrier::complete_tx::bytes";
const COPY = `async cache=ca|cg to=shared|shared::cta from=global ${HINT} prefetch?=L2::64B|L2::128B|L2::256B`;
const TO_GLOBAL = `async bulk to=global from=shared::cta bulk_group ${HINT}`;
const REDUCTIONS = [
  "operation=and|or|xor type=b32|b64",
  "operation=add|min|max type=u32|s32|u64|s64",
  "operation=inc|dec type=u32",
  "operation=add type=f32|f64",
  "operation=add|min|max noftz? type=f16|bf16",
];

function withPolicy(operands: string): (modifiers: Modifiers) => string {
  return ({ hint }) => operands + (hint ? ", b64" : "");
}

const COPIES = { reads: "weakly", writesMemory: true } as const;

export default {
  copy: having(COPIES, [
    form("cp", COPY, withPolicy("[], [], #, u32?")),
    form("cp", COPY, withPolicy("[], [], #, pred")),
  ]),
  copyBulk: having(COPIES, [
    form(
      "cp",
      `async bulk to=shared::cta|shared::cluster from=global|shared::cta ${SIGNALLED} ${HINT}`,
      withPolicy("[], [], u32, []"),
    ),
    form("cp", TO_GLOBAL, withPolicy("[], [], u32")),
  ]),
  reduceBulk: having(
    COPIES,
    REDUCTIONS.map((reduction) => form("cp", `reduce ${TO_GLOBAL} ${reduction}`, withPolicy("[], [], u32"))),
  ),
  zeroBulk: having(
    COPIES,
    ["u32", "u64"].map((size) => form("st", "bulk weak? space?=shared::cta", `[], ${size}, #`)),
  ),
  prefetchBulk: having(PURE, form("cp", `async bulk prefetch L2 global ${HINT}`, withPolicy("[], u32"))),
  completion: having(PURE, [
    form("cp", "async bulk? commit_group", ""),
    form("cp", "async bulk? wait_group read?", "#"),
    form("cp", "async wait_all", ""),
  ]),
};
