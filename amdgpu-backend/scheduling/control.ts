// Which branches decide whether a block runs, and where the lanes that they part meet again.
import type { Operand } from "../../ptx-frontend/index.js";
import type { Block } from "../lowering/flow-graph.js";
import { findJoins } from "./joins.js";

/** The blocks that a lane is sure to run, between taking one way at a fork and the fork's join. */
export interface Arm {
  readonly fork: Block;
  readonly entry: Block;
  readonly blocks: readonly Block[];
}

/** What the branch that ends a block depends on. */
export function conditionsOf({ statements }: Block): Operand[] {
  const last = statements.at(-1);
  return last?.kind === "branch" ? [last.guard, last.index].filter((operand) => operand !== undefined) : [];
}

/** `goals`, and the blocks that lead to one through blocks that `isOpen`. */
export function leadingTo(goals: Iterable<Block>, isOpen: (block: Block) => boolean = () => true): Set<Block> {
  const found = new Set(goals);
  for (const block of found) for (const each of block.predecessors) if (isOpen(each)) found.add(each);
  return found;
}

export class Control {
  private readonly arms: Arm[][];
  private readonly deciders: Arm[][];

  /** Only the `live` blocks count. A lane that leaves them is as good as gone, so an early return parts no lanes. */
  constructor(blocks: readonly Block[], live: ReadonlySet<Block>) {
    const ways = blocks.map(({ successors }) =>
      successors.filter((each, at) => live.has(each) && successors.indexOf(each) === at),
    );
    const joins = findJoins(
      blocks.filter((block) => live.has(block)),
      ways,
    );
    this.deciders = blocks.map(() => []);
    this.arms = blocks.map((fork) => {
      const entries = ways[fork.order] ?? [];
      return (entries.length > 1 ? entries : []).map((entry) => {
        const arm = { fork, entry, blocks: [] as Block[] };
        for (let at: Block | undefined = entry; at && at !== joins[fork.order]; at = joins[at.order]) {
          arm.blocks.push(at);
          this.deciders[at.order]?.push(arm);
        }
        return arm;
      });
    });
  }

  /** None unless the block is a fork. */
  armsOf(block: Block): readonly Arm[] {
    return this.arms[block.order] ?? [];
  }

  /** The arms that hold one of `blocks`, however deep, as far out as the forks pass `isWithin`. */
  enclosing(blocks: Iterable<Block>, isWithin: (fork: Block) => boolean = () => true): Set<Arm> {
    const arms = new Set<Arm>();
    const seen = new Set(blocks);
    for (const block of seen) {
      for (const arm of this.deciders[block.order] ?? []) {
        if (!isWithin(arm.fork)) continue;
        arms.add(arm);
        seen.add(arm.fork);
      }
    }
    return arms;
  }

  /** The forks of `arms` that have another arm which passes `test`. */
  forksBetween(arms: ReadonlySet<Arm>, test: (other: Arm) => boolean): Block[] {
    return forksOf(arms).filter((fork) => {
      const all = this.armsOf(fork);
      const [own, others] = [all.filter((arm) => arms.has(arm)), all.filter(test)];
      return others.some((other) => own.length > 1 || other !== own[0]);
    });
  }
}

export function forksOf(arms: Iterable<Arm>): Block[] {
  return [...new Set(Array.from(arms, ({ fork }) => fork))];
}
