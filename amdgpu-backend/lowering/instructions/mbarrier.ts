import mbarrier from "../../../ptx-frontend/instructions/mbarrier.js";
import { constant, i32, i64, POINTERS, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import type { Atomic } from "../memory/atomics.js";
import { fence, ordered, orderingOf, withOrdering } from "../memory/ordering.js";
import { lowering } from "../rules.js";
import { changeCounts, countOf, encodeCounts, phaseOf } from "../warp/mbarrier.js";

/** A cluster is one block here, so its scope is the block's. */
function barrierAt(context: InstructionContext, semantics: string): Atomic {
  const pointer = context.ir.cast("addrspacecast", context.pointer(0), POINTERS.shared);
  return { pointer, scope: "cta", ordering: orderingOf(context.modifiers.sem ?? semantics) };
}

function arrive(context: InstructionContext): Value {
  const { ir, modifiers } = context;
  const expectsBytes = modifiers.variant === "expect_tx";
  const fewer = ir.sub(0, context.has(1) && !expectsBytes ? context.b : 1);
  return changeCounts(ir, barrierAt(context, "release"), {
    pending: fewer,
    ...(modifiers.action === "arrive_drop" && { expected: fewer }),
    ...(expectsBytes && { bytes: context.b }),
  });
}

export default lowering(mbarrier, {
  init: (context) => {
    const { ir, b } = context;
    ir.store(encodeCounts(ir, { pending: b, expected: b }), context.pointer(0));
  },
  // The word holds nothing that must be released before it is reused.
  invalidate: () => undefined,
  countBytes: (context) => {
    const { ir, modifiers, b } = context;
    changeCounts(ir, barrierAt(context, "relaxed"), { bytes: modifiers.action === "expect_tx" ? b : ir.sub(0, b) });
  },
  arrive,
  // The copies are complete already. Without .noinc, the arrival cancels out against its own increment.
  arriveAfterCopies: (context) => {
    if (context.modifiers.noinc)
      changeCounts(context.ir, barrierAt(context, "release"), { pending: constant(i32, -1) });
    else fence(context.ir, "cta", "release");
  },
  // try_wait may give up at any time, so it need not wait at all.
  wait: (context) => {
    const { ir, b } = context;
    const { pointer, scope, ordering } = barrierAt(context, "acquire");
    const state = withOrdering(ir, ordering, () => ir.load(i64, pointer, { atomic: ordered(scope, ordering) }));
    return ir.icmp("ne", phaseOf(ir, state), phaseOf(ir, b));
  },
  pendingCount: ({ ir, a }) => countOf(ir, a, "pending"),
});
