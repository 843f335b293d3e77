// PTX ISA, "Parallel Synchronization and Communication Instructions": barriers and fences, with the instructions that
// only pace a thread.
import { form, having, type Effects } from "../forms.js";
import { PURE } from "../properties.js";

const BLOCK = "cta? aligned?";
const SCOPE = "scope=cta|cluster|gpu|sys";

const ofBarrier: Effects = ({ aligned }, opcode) => ({
  result: "common",
  convergence: aligned || opcode === "bar" ? "aligned" : "warp",
  isBarrier: true,
});

export default {
  barrier: having(ofBarrier, [
    form("bar|barrier", `${BLOCK} action=sync`, "u32, u32?"),
    form("bar|barrier", `${BLOCK} action=arrive`, "u32, u32"),
    form("bar|barrier", `${BLOCK} action=red reduction=popc u32`, "=u32, u32, u32?, pred"),
    form("bar|barrier", `${BLOCK} action=red reduction=and|or pred`, "=pred, u32, u32?, pred"),
  ]),
  warpBarrier: having({ convergence: "masked" }, form("bar", "warp sync", "b32")),
  fence: having({ isFence: true }, [
    form("membar", "scope=cta|gl|sys", ""),
    form("fence", `sem?=sc|acq_rel|acquire|release ${SCOPE}`, ""),
    form("fence", "only=mbarrier_init|sync_restrict::shared::cta sem=release scope=cluster", ""),
    form("fence", "only=sync_restrict::shared::cluster sem=acquire scope=cluster", ""),
  ]),
  proxyFence: having(PURE, [
    form("fence|membar", "proxy proxied=alias", ""),
    form("fence|membar", "proxy proxied=async space?=global|shared::cta|shared::cluster", ""),
  ]),
  nanosleep: having(PURE, form("nanosleep", "u32", "u32")),
  gridDependency: having(PURE, form("griddepcontrol", "action=launch_dependents|wait", "")),
  profilerEvent: having(PURE, form("pmevent", "mask?", "#")),
  breakpoint: having(PURE, form("brkpt", "", "")),
};
