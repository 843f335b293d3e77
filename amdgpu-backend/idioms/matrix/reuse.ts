import type { Block } from "../../analysis/flow-graph.js";
import type { Value } from "../../llvm/ir/values.js";
import type { Frame } from "../../lowering/frame.js";
import { perFunction } from "../../lowering/per-function.js";
import { at } from "./fragments.js";

/** Where an instruction stands. A `Frame` is the current one's. */
export interface Position {
  readonly block: Block;
  readonly at: number;
  readonly isGuarded: boolean;
}

interface Made {
  readonly from: readonly Value[];
  readonly block: Block;
  readonly at: number;
  readonly values: readonly Value[];
}

/** By the first value that they were made from, and their purpose. */
const made = perFunction(() => new Map<Value, Map<string, Made[]>>());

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
  frame: Frame,
  purpose: string,
  from: readonly Value[],
  make: () => Value[],
  here: Position = frame,
): readonly Value[] {
  const key = identityOf(at(from, 0));
  const byPurpose = made(frame).get(key) ?? new Map<string, Made[]>();
  const earlier = byPurpose.get(purpose) ?? [];
  const precedes = (each: Made): boolean =>
    each.block === here.block ? each.at < here.at : each.block.dominates(here.block);
  const found = earlier.findLast((each) => precedes(each) && areSame(each.from, from));
  if (found) return found.values;
  const values = make();
  if (here.isGuarded) return values;
  earlier.push({ from, block: here.block, at: here.at, values });
  made(frame).set(key, byPurpose.set(purpose, earlier));
  return values;
}
