import type { Label, Statement } from "../../ptx-frontend/index.js";
import { type CfgNode, findLoops, type Loop } from "./loops.js";

export class Block {
  readonly statements: Exclude<Statement, Label>[] = [];
  /** Where control goes if the last statement lets it. Absent at the end of the function. */
  next: Block | undefined;
  readonly successors: Block[] = [];
  readonly predecessors: Block[] = [];
  /** Code that the rules of earlier blocks want before its first statement. */
  readonly openings: (() => void)[] = [];
  /** Its place in reverse postorder. */
  order = -1;
  dominator: Block | undefined;
  /** The blocks that it dominates, itself included, are numbered from `first` in a walk of the dominator tree. */
  first = 0;
  dominated = 1;
  /** Its innermost loop and its place among `FlowGraph.nodes`, once those have been asked for. */
  loop: Loop | undefined;
  position = -1;

  dominates(other: Block): boolean {
    return other.first >= this.first && other.first < this.first + this.dominated;
  }
}

/** A body's basic blocks. */
export class FlowGraph {
  /** Those that can be reached, each after its dominators. */
  readonly blocks: readonly Block[];
  private readonly labelled = new Map<Label, Block>();
  private knownNodes: readonly CfgNode[] | undefined;

  constructor(statements: readonly Statement[]) {
    this.blocks = reversePostorder(this.split(statements));
    this.findDominators();
    this.numberDominatorTree();
  }

  /** The blocks and their loops. */
  get nodes(): readonly CfgNode[] {
    return (this.knownNodes ??= findLoops(this.blocks));
  }

  blockAt(label: Label): Block {
    let block = this.labelled.get(label);
    if (!block) this.labelled.set(label, (block = new Block()));
    return block;
  }

  private split(statements: readonly Statement[]): Block {
    const entry = new Block();
    let current = entry;
    const advance = (next: Block, fallsThrough: boolean): void => {
      current.next = next;
      if (fallsThrough) current.successors.push(next);
      current = next;
    };
    for (const statement of statements) {
      if (statement.kind === "label") {
        advance(this.blockAt(statement), true);
        continue;
      }
      current.statements.push(statement);
      if (statement.kind === "instruction" || statement.kind === "call") continue;
      if (statement.kind === "branch")
        for (const { label } of statement.targets) current.successors.push(this.blockAt(label));
      advance(new Block(), statement.guard !== undefined);
    }
    return entry;
  }

  /** Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
  private findDominators(): void {
    for (let changed = true; changed;) {
      changed = false;
      for (const block of this.blocks.slice(1)) {
        const seen = block.predecessors.filter((each) => each.order === 0 || each.dominator);
        const dominator = seen.reduceRight(commonDominator);
        changed ||= dominator !== block.dominator;
        block.dominator = dominator;
      }
    }
  }

  private numberDominatorTree(): void {
    for (const block of this.blocks.toReversed()) if (block.dominator) block.dominator.dominated += block.dominated;
    const free = new Map<Block | undefined, number>();
    for (const block of this.blocks) {
      block.first = free.get(block.dominator) ?? 0;
      free.set(block.dominator, block.first + block.dominated).set(block, block.first + 1);
    }
  }
}

export function commonDominator(first: Block, second: Block): Block {
  let [a, b] = [first, second];
  while (a !== b) {
    if (a.order > b.order) a = a.dominator ?? b;
    else b = b.dominator ?? a;
  }
  return a;
}

/** With a stack of its own, since a large kernel is deeper than JavaScript's. */
function reversePostorder(entry: Block): Block[] {
  const finished: Block[] = [];
  const seen = new Set([entry]);
  const path = [{ block: entry, visited: 0 }];
  for (let top; (top = path.at(-1));) {
    const successor = top.block.successors[top.visited++];
    if (!successor) {
      finished.push(top.block);
      path.pop();
    } else if (!seen.has(successor)) {
      seen.add(successor);
      path.push({ block: successor, visited: 0 });
    }
  }
  finished.reverse().forEach((block, order) => {
    block.order = order;
    for (const successor of block.successors) successor.predecessors.push(block);
  });
  return finished;
}
