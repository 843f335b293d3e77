// PTX ISA, "mbarrier".
import { form } from "../forms.js";

const SPACE = "space?=shared|shared::cta|shared::cluster b64";
const SCOPE = "scope?=cta|cluster";
const ARRIVE = `action=arrive|arrive_drop sem?=release|relaxed ${SCOPE} ${SPACE}`;
const WAIT = `action=test_wait|try_wait sem?=acquire|relaxed ${SCOPE} ${SPACE}`;

export default {
  init: form("mbarrier", `init ${SPACE}`, "[], u32"),
  invalidate: form("mbarrier", `inval ${SPACE}`, "[]"),
  countBytes: form("mbarrier", `action=expect_tx|complete_tx relaxed? ${SCOPE} ${SPACE}`, "[], u32"),
  arrive: [
    form("mbarrier", ARRIVE, "=b64, [], u32?"),
    form("mbarrier", `${ARRIVE} variant=expect_tx|noComplete`, "=b64, [], u32"),
  ],
  arriveAfterCopies: form("cp", `async mbarrier arrive noinc? ${SPACE}`, "[]"),
  wait: [form("mbarrier", WAIT, "=pred, [], b64, u32?"), form("mbarrier", `${WAIT} parity`, "=pred, [], u32, u32?")],
  pendingCount: form("mbarrier", "pending_count b64", "=u32, b64"),
};
