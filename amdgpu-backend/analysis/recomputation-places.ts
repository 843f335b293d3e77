// Where values are computed again. The crowded loops cut a function into stretches, and each stretch computes what it
// needs once, as late as it can. So the work grows no faster than the code, however the values build on each other.
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import type { Block, Loop, Point } from "../mir/cfg.js";
import { commonDominator } from "../mir/dominators.js";
import type { MirFunction } from "../mir/function.js";
import { isTerminator } from "../mir/statements.js";
import type { Recipe } from "./recomputation.js";

export interface Placed extends Point {
  readonly instruction: Instruction;
}

export interface Places {
  /** By a stretch's first block, the registers from which it computes the others. */
  readonly held: ReadonlyMap<Block, ReadonlySet<Register>>;
  /** Each comes after those of its ingredients. */
  readonly placed: readonly Placed[];
}

export function placeRecipes(
  { blocks, defUse }: MirFunction,
  loops: readonly Loop[],
  recipes: readonly Recipe[],
): Places {
  const starts = startsOfStretches(blocks, loops);
  const results = new Set(recipes.map(({ result }) => result));
  const held = new Map<Block, Set<Register>>();
  const placed: Placed[] = [];
  /** Where the copies so far read each register. */
  const furtherUses = new Map<Register, Point[]>();
  for (const { instruction, block, result, ingredients } of recipes.toReversed()) {
    const latest = new Map<Block, Point>();
    for (const use of [...defUse.usesOf(result), ...(furtherUses.get(result) ?? [])]) {
      const start = at(starts, use.block.order);
      if (start !== block && block.dominates(start)) latest.set(start, before(latest.get(start) ?? use, use));
    }
    for (const [start, point] of latest) {
      placed.push({ instruction, block: point.block, index: point.index });
      for (const each of ingredients) {
        if (!results.has(each)) held.set(start, (held.get(start) ?? new Set()).add(each));
        else if (!furtherUses.get(each)?.push(point)) furtherUses.set(each, [point]);
      }
    }
  }
  return { held, placed: placed.reverse() };
}

/** For each block, by its order. A stretch starts at a loop's header, at its exits, and where several stretches meet. */
function startsOfStretches(blocks: readonly Block[], loops: readonly Loop[]): Block[] {
  const starts: Block[] = [];
  for (const block of blocks) {
    const inherited = starts[block.dominator?.order ?? 0] ?? block;
    const isFromElsewhere = (from: Block): boolean =>
      (starts[from.order] ?? inherited) !== inherited ||
      loops.some((loop) => loop.contains(from) !== loop.contains(block));
    starts.push(block.predecessors.some(isFromElsewhere) ? block : inherited);
  }
  return starts;
}

/** The last point through which control must pass to reach either. It is found at once if `first` comes before `second`. */
function before(first: Point, second: Point): Point {
  const block = commonDominator(first.block, second.block);
  const last = block.statements.at(-1);
  const end = block.statements.length - Number(last !== undefined && isTerminator(last));
  const indexOf = (point: Point): number => (point.block === block ? point.index : end);
  return { block, index: Math.min(indexOf(first), indexOf(second)) };
}
