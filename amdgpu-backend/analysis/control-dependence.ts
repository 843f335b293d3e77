// Which branches decide whether a block runs, after Ferrante, Ottenstein and Warren, and where lanes that diverge at
// them reconverge.
//
// A wave runs each block of an iteration once, for all the lanes that get there, and leaves a loop when its last lane
// does. So lanes reconverge at a branch's immediate post-dominator in the graph where each back edge leads to the end
// of its loop and on to the loop's exits. That graph has no cycles.
import type { Block, CfgNode } from "../mir/cfg.js";
import { Loop } from "../mir/cfg.js";
import { commonDominator, immediateDominators } from "../mir/dominators.js";
import { exitsOf, loopClosedBy, loopsAround, loopsLeft } from "../mir/loops.js";

/** An edge out of a node that has several. */
export interface ControlEdge {
  readonly from: CfgNode;
  readonly to: CfgNode;
}

export class ControlDependence {
  /** The first three go by the nodes' positions. */
  private readonly successors: (readonly CfgNode[])[] = [];
  private readonly postDominators: readonly number[];
  /** The edges on which each node is directly control dependent. */
  private readonly deciders: (ControlEdge[] | undefined)[] = [];
  private readonly choosers = new Map<Block, readonly CfgNode[]>();

  /** Only edges to `isLive` blocks count. A lane that takes another is as good as gone, as after an early return. */
  constructor(
    private readonly nodes: readonly CfgNode[],
    isLive: (block: Block) => boolean = () => true,
  ) {
    for (const node of nodes) {
      const targets = (node instanceof Loop ? exitsOf(node) : node.successors).filter(isLive);
      const successors = targets.map((target) => loopClosedBy(node, target) ?? target);
      this.successors.push(successors.length > 1 ? [...new Set(successors)] : successors);
      this.deciders.push(undefined);
    }
    this.postDominators = immediatePostDominators(this.successors);
    for (const node of nodes.toReversed()) this.addDependences(node);
  }

  successorsOf({ position }: CfgNode): readonly CfgNode[] {
    return this.successors[position] ?? [];
  }

  /** The immediate one. None if the paths from the node meet only at the kernel's end. */
  postDominatorOf({ position }: CfgNode): CfgNode | undefined {
    return this.nodes[this.postDominators[position] ?? -1];
  }

  /**
   * The edges on which `nodes` are control dependent, directly or not. Only those out of `isWithin` nodes are followed.
   */
  controlling(nodes: Iterable<CfgNode>, isWithin: (node: CfgNode) => boolean = () => true): ControlEdge[] {
    const edges = new Set<ControlEdge>();
    const seen = new Set(nodes);
    for (const { position } of seen) {
      for (const edge of this.deciders[position] ?? []) {
        if (!isWithin(edge.from)) continue;
        edges.add(edge);
        seen.add(edge.from);
      }
    }
    return [...edges];
  }

  /** The same for how often the blocks run, which the exits of the loops around them decide too. */
  controllingRuns(blocks: readonly Block[]): ControlEdge[] {
    return this.controlling([...blocks, ...blocks.flatMap(loopsAround)]);
  }

  /** The branches that decide whether a lane goes round again. */
  exitBranchesOf(loop: Loop): Block[] {
    return branchesOf(this.controlling([loop], (node) => loop.contains(node)));
  }

  /**
   * The branches and loops that decide by which predecessor a lane comes, and so which value a phi takes. At a loop's
   * header, the lanes that run together have either all entered the loop or all gone round.
   */
  choosersOf(block: Block): readonly CfgNode[] {
    const known = this.choosers.get(block);
    if (known) return known;
    const goRound = (wanted: boolean): Block[] =>
      block.predecessors.filter((each) => (loopClosedBy(each, block) !== undefined) === wanted);
    const choosers = [goRound(false), goRound(true)].flatMap((sources): CfgNode[] => {
      if (sources.length < 2) return [];
      const scope = sources.reduce(commonDominator);
      const edges = this.controlling(sources, (node) => node instanceof Loop || scope.dominates(node));
      return [...branchesOf(edges), ...sources.flatMap((source) => loopsLeft(source, block))];
    });
    this.choosers.set(block, choosers);
    return choosers;
  }

  /** The same, less the branches whose paths all bring one value. `values` has one for each predecessor. */
  choosersAmong(block: Block, values: readonly unknown[]): CfgNode[] {
    const choosers = new Set(this.choosersOf(block));
    const brought = new Map<CfgNode, Set<unknown>>();
    const arrivals = block.predecessors.map((source, index): [CfgNode, unknown] => [source, values[index]]);
    for (const [node, value] of arrivals) {
      const seen = brought.get(node) ?? new Set();
      if (seen.size > 1 || seen.has(value)) continue;
      brought.set(node, seen.add(value));
      for (const { from } of this.deciders[node.position] ?? [])
        if (from instanceof Loop || choosers.has(from)) arrivals.push([from, value]);
    }
    return [...choosers].filter((node) => node instanceof Loop || brought.get(node)?.size !== 1);
  }

  private addDependences(from: CfgNode): void {
    const after = (position: number): number => this.postDominators[position] ?? this.nodes.length;
    for (const to of this.successorsOf(from)) {
      const edge = { from, to };
      for (let at = to.position; at !== after(from.position); at = after(at)) (this.deciders[at] ??= []).push(edge);
    }
  }
}

/** By position. They are the dominators of the reversed graph, whose root is an end that comes after the last node. */
function immediatePostDominators(successors: readonly (readonly CfgNode[])[]): number[] {
  const end = successors.length;
  const reversed = successors.map((nodes) => (nodes.length > 0 ? nodes.map(({ position }) => end - position) : [0]));
  return immediateDominators([[], ...reversed.reverse()])
    .map((node) => end - node)
    .reverse();
}

export function branchesOf(edges: readonly ControlEdge[]): Block[] {
  return [...new Set(edges.flatMap(({ from }) => (from instanceof Loop ? [] : from)))];
}

/** `goals`, and the blocks that lead to one through blocks that are `isOpen`. */
export function leadingTo(goals: Iterable<Block>, isOpen: (block: Block) => boolean = () => true): Set<Block> {
  const found = new Set(goals);
  for (const block of found) for (const each of block.predecessors) if (isOpen(each)) found.add(each);
  return found;
}
