// PTX ISA, "mbarrier".
import { form, having } from "../forms.js";
import { PURE } from "../properties.js";

const SPACE = "space?=shared|shared::cta|shared::cluster b64";
const SCOPE = "scope?=cta|cluster";
const ARRIVE = `action=arrive|arrive_drop sem?=release|relaxed ${SCOPE} ${SPACE}`;
const WAIT = `action=test_wait|try_wait sem?=acquire|relaxed ${SCOPE} ${SPACE}`;

const CHANGES = { result: "perLane", reads: "weakly", writesMemory: true } as const;

export default {
  init: having(CHANGES, form("mbarrier", `init ${SPACE}`, "[], u32")),
  invalidate: having(CHANGES, form("mbarrier", `inval ${SPACE}`, "[]")),
  countBytes: having(CHANGES, form("mbarrier", `action=expect_tx|complete_tx relaxed? ${SCOPE} ${SPACE}`, "[], u32")),
  arrive: having(CHANGES, [
    form("mbarrier", ARRIVE, "=b64, [], u32?"),
    form("mbarrier", `${ARRIVE} variant=expect_tx|noComplete`, "=b64, [], u32"),
  ]),
  arriveAfterCopies: having(CHANGES, form("cp", `async mbarrier arrive noinc? ${SPACE}`, "[]")),
  wait: having({ reads: "coherently" }, [
    form("mbarrier", WAIT, "=pred, [], b64, u32?"),
    form("mbarrier", `${WAIT} parity`, "=pred, [], u32, u32?"),
  ]),
  pendingCount: having(PURE, form("mbarrier", "pending_count b64", "=u32, b64")),
};
