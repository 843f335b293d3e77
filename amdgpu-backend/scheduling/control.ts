// Which branches decide whether a block runs, and where the lanes that they part meet again.
import type { Operand } from "../../ptx-frontend/index.js";
import type { Block } from "../lowering/flow-graph.js";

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
    const ways = blocks.map(({ successors }) => [...new Set(successors)].filter((each) => live.has(each)));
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
}

export function forksOf(arms: Iterable<Arm>): Block[] {
  return [...new Set(Array.from(arms, ({ fork }) => fork))];
}

/** Immediate post-dominators by `order`, found as FlowGraph finds dominators. An endless loop ends at its last block. */
function findJoins(blocks: readonly Block[], ways: readonly (readonly Block[])[]): (Block | undefined)[] {
  const ends = new Set<Block>();
  const finished: Block[] = [];
  const ranks: number[] = [];
  for (const end of [...blocks.filter(({ order }) => ways[order]?.length === 0), ...blocks.toReversed()]) {
    if (ranks[end.order] !== undefined) continue;
    ends.add(end);
    ranks[end.order] = -1;
    for (let path = [{ block: end, visited: 0 }], top; (top = path.at(-1));) {
      const predecessor = top.block.predecessors[top.visited++];
      if (!predecessor) {
        ranks[top.block.order] = finished.push(top.block) - 1;
        path.pop();
      } else if (ranks[predecessor.order] === undefined) {
        ranks[predecessor.order] = -1;
        path.push({ block: predecessor, visited: 0 });
      }
    }
  }

  // By rank. The way out ranks above all blocks.
  const out = finished.length;
  const joins = finished.map((block) => (ends.has(block) ? out : -1));
  const common = (a: number, b: number): number => {
    while (a !== b) [a, b] = a < b ? [joins[a] ?? out, b] : [a, joins[b] ?? out];
    return a;
  };
  for (let changed = true; changed;) {
    changed = false;
    for (const block of finished.toReversed()) {
      if (ends.has(block)) continue;
      const rank = ranks[block.order] ?? out;
      const known = (ways[block.order] ?? []).map(({ order }) => ranks[order] ?? out).filter((at) => joins[at] !== -1);
      const join = known.reduce(common);
      changed ||= join !== joins[rank];
      joins[rank] = join;
    }
  }
  return ranks.map((rank) => finished[joins[rank] ?? out]);
}
