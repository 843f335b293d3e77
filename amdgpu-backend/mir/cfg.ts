// The nodes of a control-flow graph: basic blocks, and the loops around them. `buildFunction` fills in their fields.
import type { Operand } from "../../ptx-frontend/index.js";
import type { Operation } from "./statements.js";

export class Block {
  readonly statements: Operation[] = [];
  /** Where control goes if the last statement lets it. Absent at the end of the function. */
  next: Block | undefined;
  readonly successors: Block[] = [];
  readonly predecessors: Block[] = [];
  /** Its place in reverse postorder. */
  order = -1;
  /** Its immediate dominator. */
  dominator: Block | undefined;
  /** A preorder walk of the dominator tree numbers the blocks that it dominates, itself included, from `first`. */
  first = 0;
  dominated = 1;
  /** Its innermost loop. */
  loop: Loop | undefined;
  /** Its place among `MirFunction.nodes`. */
  position = -1;

  dominates(other: Block): boolean {
    return other.first >= this.first && other.first < this.first + this.dominated;
  }
}

export class Loop {
  parent: Loop | undefined;
  /** Those of inner loops too, by position. */
  readonly blocks: Block[] = [];
  /** False if it can be entered at another block than its header. */
  isReducible = true;
  /** Its place among `MirFunction.nodes`, which is just after its last block. */
  position = -1;

  constructor(
    readonly header: Block,
    /** The blocks that jump back to its header. */
    readonly latches: readonly Block[],
  ) {}

  contains({ position }: CfgNode): boolean {
    return position >= this.header.position && position <= this.position;
  }
}

/** A loop also stands for the end of one of its iterations: back edges lead there, and from there to its exits. */
export type CfgNode = Block | Loop;

/** Just before one of a block's statements. */
export interface Point {
  readonly block: Block;
  readonly index: number;
}

export function endOf(block: Block): Point {
  return { block, index: block.statements.length };
}

/** For sorting in reverse postorder. */
export function comparePoints(a: Point, b: Point): number {
  return a.block.order - b.block.order || a.index - b.index;
}

/** What the branch that ends a block depends on. */
export function conditionsOf({ statements }: Block): Operand[] {
  const last = statements.at(-1);
  return last?.kind === "branch" ? [last.guard, last.index].filter((operand) => operand !== undefined) : [];
}
