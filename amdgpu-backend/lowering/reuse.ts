import { at } from "../../support/collections.js";
import type { Value } from "../llvm/ir/values.js";
import type { Point } from "../mir/cfg.js";
import type { FunctionContext } from "./function-context.js";
import { perFunction } from "./per-function.js";

/** Where an instruction stands. A `FunctionContext` is the current one's. */
export interface ProgramPoint extends Point {
  readonly isGuarded: boolean;
}

interface Gathered extends Point {
  readonly from: readonly Value[];
  readonly values: readonly Value[];
}

/** By the first value that they were made from, and their purpose. */
const made = perFunction(() => new Map<Value, Map<string, Gathered[]>>());

/** One object for a register's value, whatever type it is read as. */
export function identityOf(value: Value): Value {
  return value.origin ?? value;
}

export function areSame(first: readonly Value[], second: readonly Value[]): boolean {
  return (
    first.length === second.length && first.every((value, index) => identityOf(value) === identityOf(at(second, index)))
  );
}

/**
 * Moves values across lanes once for all the instructions that this one dominates. LLVM would not, since it cannot know
 * that the whole warp takes part in each.
 */
export function reuse(
  fn: FunctionContext,
  purpose: string,
  from: readonly Value[],
  make: () => Value[],
  here: ProgramPoint = fn,
): readonly Value[] {
  const key = identityOf(at(from, 0));
  const byPurpose = made(fn).get(key) ?? new Map<string, Gathered[]>();
  const earlier = byPurpose.get(purpose) ?? [];
  const precedes = (each: Gathered): boolean =>
    each.block === here.block ? each.index < here.index : each.block.dominates(here.block);
  const found = earlier.findLast((each) => precedes(each) && areSame(each.from, from));
  if (found) return found.values;
  const values = make();
  if (here.isGuarded) return values;
  earlier.push({ from, block: here.block, index: here.index, values });
  made(fn).set(key, byPurpose.set(purpose, earlier));
  return values;
}
