// Which branches decide whether a block runs, and where the lanes that they part come together again.
//
// A wave runs each block of an iteration once, for all the lanes that get there, and leaves a loop when its last lane
// does. So lanes reconverge at a branch's immediate post-dominator in the graph where each back edge leads to the end of
// its loop and on to the loop's exits. That graph has no cycles.
import { commonDominator, type Block } from "./flow-graph.js";
import { exitsOf, Loop, loopClosedBy, loopsAround, loopsLeft, type Node } from "./loops.js";

/** One way out of a node that has several. */
export interface Arm {
  readonly from: Node;
  readonly to: Node;
}

export class ControlDependence {
  /** All three go by the nodes' positions. */
  private readonly ways: (readonly Node[])[] = [];
  private readonly joins: Int32Array;
  private readonly deciders: (Arm[] | undefined)[] = [];
  private readonly choosers = new Map<Block, readonly Node[]>();

  /** Only edges to `isLive` blocks count. A lane that takes another is as good as gone, as after an early return. */
  constructor(
    private readonly nodes: readonly Node[],
    isLive: (block: Block) => boolean = () => true,
  ) {
    for (const node of nodes) {
      const targets = (node instanceof Loop ? exitsOf(node) : node.successors).filter(isLive);
      const ways = targets.map((target) => loopClosedBy(node, target) ?? target);
      this.ways.push(ways.length > 1 ? [...new Set(ways)] : ways);
      this.deciders.push(undefined);
    }
    this.joins = new Int32Array(nodes.length);
    for (const node of nodes.toReversed()) this.findJoin(node);
  }

  waysFrom({ position }: Node): readonly Node[] {
    return this.ways[position] ?? [];
  }

  /** None if its ways meet only at the kernel's end. */
  joinOf({ position }: Node): Node | undefined {
    return this.nodes[this.joins[position] ?? -1];
  }

  /** The arms that hold one of `nodes`, however deep, as far out as they leave nodes that pass `isWithin`. */
  controlling(nodes: Iterable<Node>, isWithin: (node: Node) => boolean = () => true): Arm[] {
    const arms = new Set<Arm>();
    const seen = new Set(nodes);
    for (const { position } of seen) {
      for (const arm of this.deciders[position] ?? []) {
        if (!isWithin(arm.from)) continue;
        arms.add(arm);
        seen.add(arm.from);
      }
    }
    return [...arms];
  }

  /** The same for how often the blocks run, which the exits of the loops around them decide too. */
  controllingRuns(blocks: readonly Block[]): Arm[] {
    return this.controlling([...blocks, ...blocks.flatMap(loopsAround)]);
  }

  /** The branches that decide whether a lane goes round again. */
  exitBranchesOf(loop: Loop): Block[] {
    return branchesOf(this.controlling([loop], (node) => loop.contains(node)));
  }

  /** The branches and loops that decide by which predecessor a lane comes. All lanes enter a loop, or all go round. */
  choosersOf(block: Block): readonly Node[] {
    const known = this.choosers.get(block);
    if (known) return known;
    const goRound = (wanted: boolean): Block[] =>
      block.predecessors.filter((each) => (loopClosedBy(each, block) !== undefined) === wanted);
    const choosers = [goRound(false), goRound(true)].flatMap((sources): Node[] => {
      if (sources.length < 2) return [];
      const scope = sources.reduce(commonDominator);
      const arms = this.controlling(sources, (node) => node instanceof Loop || scope.dominates(node));
      return [...branchesOf(arms), ...sources.flatMap((source) => loopsLeft(source, block))];
    });
    this.choosers.set(block, choosers);
    return choosers;
  }

  /** Cooper, Harvey and Kennedy's intersection. One pass is enough, since every edge goes forwards. */
  private findJoin(node: Node): void {
    const { joins, nodes } = this;
    const after = (position: number): number => joins[position] ?? nodes.length;
    const ways = this.waysFrom(node);
    let join = ways[0]?.position ?? nodes.length;
    for (let { position } of ways) {
      while (position !== join) {
        if (position < join) position = after(position);
        else join = after(join);
      }
    }
    joins[node.position] = join;
    for (const to of ways) {
      const arm = { from: node, to };
      for (let at = to.position; at !== join; at = after(at)) (this.deciders[at] ??= []).push(arm);
    }
  }
}

export function branchesOf(arms: readonly Arm[]): Block[] {
  return [...new Set(arms.flatMap(({ from }) => (from instanceof Loop ? [] : from)))];
}

/** `goals`, and the blocks that lead to one through blocks that are `isOpen`. */
export function leadingTo(goals: Iterable<Block>, isOpen: (block: Block) => boolean = () => true): Set<Block> {
  const found = new Set(goals);
  for (const block of found) for (const each of block.predecessors) if (isOpen(each)) found.add(each);
  return found;
}
