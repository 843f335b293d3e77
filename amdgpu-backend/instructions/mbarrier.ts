import mbarrier from "../../ptx-frontend/instructions/mbarrier.js";
import type { Atomic } from "../idioms/atomics.js";
import { changeCounts, countOf, encodeCounts, phaseOf } from "../idioms/mbarrier.js";
import { fence, ordered, orderingOf, withOrdering } from "../idioms/ordering.js";
import { constant, i32, i64, POINTERS, type Value } from "../llvm/ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

/** A cluster is one block here, so its scope is the block's. */
function barrierAt(site: Site, semantics: string): Atomic {
  const pointer = site.ir.cast("addrspacecast", site.pointer(0), POINTERS.shared);
  return { pointer, scope: "cta", ordering: orderingOf(site.modifiers.sem ?? semantics) };
}

function arrive(site: Site): Value {
  const { ir, modifiers } = site;
  const expectsBytes = modifiers.variant === "expect_tx";
  const fewer = ir.sub(0, site.has(1) && !expectsBytes ? site.b : 1);
  return changeCounts(ir, barrierAt(site, "release"), {
    pending: fewer,
    ...(modifiers.action === "arrive_drop" && { expected: fewer }),
    ...(expectsBytes && { bytes: site.b }),
  });
}

export default lowering(mbarrier, {
  init: (site) => {
    const { ir, b } = site;
    ir.store(encodeCounts(ir, { pending: b, expected: b }), site.pointer(0));
  },
  // The word holds nothing that must be released before it is reused.
  invalidate: () => undefined,
  countBytes: (site) => {
    const { ir, modifiers, b } = site;
    changeCounts(ir, barrierAt(site, "relaxed"), { bytes: modifiers.action === "expect_tx" ? b : ir.sub(0, b) });
  },
  arrive,
  // The copies are complete already. Without .noinc, the arrival cancels out against its own increment.
  arriveAfterCopies: (site) => {
    if (site.modifiers.noinc) changeCounts(site.ir, barrierAt(site, "release"), { pending: constant(i32, -1) });
    else fence(site.ir, "cta", "release");
  },
  // try_wait may give up at any time, so it need not wait at all.
  wait: (site) => {
    const { ir, b } = site;
    const { pointer, scope, ordering } = barrierAt(site, "acquire");
    const state = withOrdering(ir, ordering, () => ir.load(i64, pointer, { atomic: ordered(scope, ordering) }));
    return ir.icmp("ne", phaseOf(ir, state), phaseOf(ir, b));
  },
  pendingCount: ({ ir, a }) => countOf(ir, a, "pending"),
});
