// Recognises the lock-free loop that retries a compare-and-swap. It goes round only when the word has changed since the
// thread last saw it, which takes another thread's success. So nobody waits in it.
//
//   AGAIN: mov.b32 expected, seen;  ...  atom.cas.b32 seen, [word], expected, desired;
//          setp.ne.b32 failed, seen, expected;  @failed bra AGAIN;
import type { Operand } from "../../../ptx-frontend/index.js";
import atomic from "../../../ptx-frontend/instructions/atomic.js";
import memory from "../../../ptx-frontend/instructions/memory.js";
import { type Computed, type Ssa } from "../../analysis/ssa.js";
import type { Block, Loop } from "../../mir/cfg.js";
import { endOf } from "../../mir/cfg.js";
import { branchComparison } from "./comparisons.js";

export function isRetryLoop(loop: Loop, ssa: Ssa): boolean {
  const reached = new Set([loop.header]);
  for (const block of reached) {
    const failure = afterFailedSwap(block, loop, ssa);
    for (const successor of block.successors) {
      if (successor === failure || !loop.contains(successor)) continue;
      if (successor === loop.header) return false;
      reached.add(successor);
    }
  }
  return loop.isReducible;
}

/** Where `block` goes when such a compare-and-swap has failed, if it ends in that test. */
function afterFailedSwap(block: Block, loop: Loop, ssa: Ssa): Block | undefined {
  const comparison = branchComparison(block, ssa);
  const [taken, passed] = block.successors;
  if (comparison?.test !== "eq" || taken === passed) return undefined;
  const { point, operands } = comparison;
  const comparesOutcome = (found: Operand, expected: Operand): boolean => {
    const swap = ssa.sourceOf(found, point);
    const given = swap && atomic.compareAndSwap.includes(swap.statement.mnemonic.form) && swap.statement.sources[1];
    if (!given || swap.block.loop !== loop || ssa.originOf(given, swap) !== ssa.originOf(expected, point)) return false;
    return expectsLastSeen(swap, given, loop, ssa);
  };
  const [a, b] = operands;
  if (!comparesOutcome(a, b) && !comparesOutcome(b, a)) return undefined;
  return comparison.isNegated ? taken : passed;
}

/** Either a coherent load of the word in this iteration, or what the last iteration's swap of the same word found. */
function expectsLastSeen(swap: Computed, given: Operand, loop: Loop, ssa: Ssa): boolean {
  const word = wordOf(swap, ssa);
  const load = ssa.sourceOf(given, swap);
  if (load) {
    const { form, properties } = load.statement.mnemonic;
    const isFresh = memory.load.includes(form) && properties.reads === "coherently" && loop.contains(load.block);
    return isFresh && wordOf(load, ssa).every((part, index) => part === word[index]);
  }
  const carried = ssa.originOf(given, swap);
  if (carried?.kind !== "phi" || carried.block !== loop.header || carried.location.kind !== "register") return false;
  const { location } = carried;
  const moves = ssa.valuesIn(swap.statement.sources.slice(0, 1), swap).some(({ block }) => loop.contains(block));
  return !moves && loop.latches.every((latch) => ssa.originOf(location, endOf(latch)) === swap);
}

/** Equal in every part for two accesses of the same bytes. */
function wordOf(access: Computed, ssa: Ssa): unknown[] {
  const {
    mnemonic,
    sources: [address],
  } = access.statement;
  if (address?.kind !== "address" || address.element) return [access];
  const base = address.base?.kind === "register" ? ssa.originOf(address.base, access) : address.base;
  const { space, vector } = mnemonic.modifiers;
  return [base, address.offset, space, vector, mnemonic.destinations[0]?.type?.bits];
}
