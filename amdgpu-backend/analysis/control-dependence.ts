// Which branches decide whether a block runs, and where the lanes that they part come together again.
//
// A wave runs each block of an iteration once, for all the lanes that get there, and leaves a loop when its last lane
// does. So lanes reconverge at a branch's immediate post-dominator in the graph where each back edge leads to the end of
// its loop and on to the loop's exits. That graph has no cycles.
import { type Block, commonDominator } from "../mir/function.js";
import { type CfgNode, exitsOf, Loop, loopClosedBy, loopsAround, loopsLeft } from "../mir/loops.js";

/** One way out of a node that has several. */
export interface ControlEdge {
  readonly from: CfgNode;
  readonly to: CfgNode;
}

export class ControlDependence {
  /** All three go by the nodes' positions. */
  private readonly successors: (readonly CfgNode[])[] = [];
  private readonly postDominators: Int32Array;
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
    this.postDominators = new Int32Array(nodes.length);
    for (const node of nodes.toReversed()) this.findPostDominator(node);
  }

  successorsOf({ position }: CfgNode): readonly CfgNode[] {
    return this.successors[position] ?? [];
  }

  /** None if its ways meet only at the kernel's end. */
  postDominatorOf({ position }: CfgNode): CfgNode | undefined {
    return this.nodes[this.postDominators[position] ?? -1];
  }

  /** The arms that hold one of `nodes`, however deep, as far out as they leave nodes that pass `isWithin`. */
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

  /** The branches and loops that decide by which predecessor a lane comes. All lanes enter a loop, or all go round. */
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

  /** Cooper, Harvey and Kennedy's intersection. One pass is enough, since every edge goes forwards. */
  private findPostDominator(node: CfgNode): void {
    const { postDominators, nodes } = this;
    const after = (position: number): number => postDominators[position] ?? nodes.length;
    const successors = this.successorsOf(node);
    let postDominator = successors[0]?.position ?? nodes.length;
    for (let { position } of successors) {
      while (position !== postDominator) {
        if (position < postDominator) position = after(position);
        else postDominator = after(postDominator);
      }
    }
    postDominators[node.position] = postDominator;
    for (const to of successors) {
      const edge = { from: node, to };
      for (let at = to.position; at !== postDominator; at = after(at)) (this.deciders[at] ??= []).push(edge);
    }
  }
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
