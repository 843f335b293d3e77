// Moves instructions up their block, together with all that must stay before them.
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { at, groupBy } from "../../support/collections.js";
import type { Block, Point } from "./cfg.js";
import { countBefore, type DefUse } from "./def-use.js";
import { forEachMention, forEachRead, forEachRegister, forEachWrite } from "./operands.js";
import type { Operation } from "./statements.js";

/** What moves holds its registers for longer. */
const MOST_AT_ONCE = 32;

/** Statements are named by their original indices throughout. A move happens whole or not at all. */
export class Hoisting {
  /** For each statement that has moved, the one that it now precedes. */
  private readonly moved = new Map<number, number>();
  /** For each statement, the last one before it across which no load may move. */
  private readonly obstacles: number[] = [];

  constructor(
    private readonly block: Block,
    private readonly defUse: DefUse,
  ) {
    let last = -1;
    block.statements.forEach((statement, index) => {
      this.obstacles.push(last);
      if (ordersMemory(statement)) last = index;
    });
  }

  /** Makes `operands` hold, before statement `to`, what they hold before statement `from`. */
  hoistOperands(operands: readonly Operand[], from: number, to: number): boolean {
    const needed = new Set<number>();
    const require = (register: Register): void => this.require(needed, this.defUse.definitionsOf(register), from, to);
    for (const operand of operands) forEachRegister(operand, require);
    return this.moveAll(needed, to, isMovable);
  }

  /** The statement may be one that its warp runs together, such as `mma`. */
  hoistStatement(index: number, to: number): boolean {
    if (this.precedes(index, to)) return true;
    return this.moveAll(new Set([index]), to, (each) => each === this.block.statements[index] || isMovable(each));
  }

  get hasMoved(): boolean {
    return this.moved.size > 0;
  }

  /** In their new order. */
  get statements(): Operation[] {
    const { statements } = this.block;
    const moves = [...this.moved].sort(([a], [b]) => a - b);
    const arrivals = groupBy(moves, ([, to]) => to);
    const reordered: Operation[] = [];
    statements.forEach((statement, index) => {
      for (const [from] of arrivals.get(index) ?? []) reordered.push(at(statements, from));
      if (!this.moved.has(index)) reordered.push(statement);
    });
    return reordered;
  }

  private precedes(index: number, to: number): boolean {
    return (this.moved.get(index) ?? index + 1) <= to;
  }

  /** Adds those of a register's mentions that a move from `from` to `to` would pass. */
  private require(needed: Set<number>, mentions: readonly Point[], from: number, to: number): void {
    const { block } = this;
    for (let next = countBefore(mentions, { block, index: to }); next < mentions.length; next++) {
      const mention = at(mentions, next);
      if (mention.block !== block || mention.index >= from) return;
      if (!this.precedes(mention.index, to)) needed.add(mention.index);
    }
  }

  private moveAll(needed: Set<number>, to: number, mayMove: (instruction: Instruction) => boolean): boolean {
    const { block, defUse } = this;
    for (const index of needed) {
      const statement = at(block.statements, index);
      if (needed.size > MOST_AT_ONCE || statement.kind !== "instruction") return false;
      if (!mayMove(statement) || ordersMemory(statement)) return false;
      if (statement.mnemonic.properties.reads !== "nothing" && at(this.obstacles, index) >= to) return false;
      forEachRead(statement, (register) => this.require(needed, defUse.definitionsOf(register), index, to));
      forEachWrite(statement, (register) => {
        this.require(needed, defUse.definitionsOf(register), index, to);
        this.require(needed, defUse.usesOf(register), index, to);
      });
    }
    for (const index of needed) this.moved.set(index, to);
    return true;
  }
}

/** Its results depend on its operands alone, and it does nothing else. So only its registers tie it to its place. */
export function isArithmetic(instruction: Instruction): boolean {
  const { properties, modifiers } = instruction.mnemonic;
  const { result, convergence, reads } = properties;
  const isPure = result === "lanewise" && convergence === "none" && reads === "nothing";
  return isPure && !modifiers.cc && !ordersMemory(instruction);
}

export function isGlobalLoad({ mnemonic: { opcode, modifiers } }: Instruction): boolean {
  return opcode === "ld" && modifiers.space === "global";
}

/** A weak one, which orders nothing. */
export function isSharedStore({ mnemonic: { opcode, modifiers } }: Instruction): boolean {
  return opcode === "st" && modifiers.space === "shared" && !modifiers.volatile && !modifiers.sem;
}

function isMovable(instruction: Instruction): boolean {
  return isArithmetic(instruction) || ["ld", "ldmatrix"].includes(instruction.mnemonic.opcode);
}

/** An instruction with no result is there for its effect, as a store or a wait is. */
export function ordersMemory(statement: Operation): boolean {
  if (statement.kind !== "instruction" || statement.destinations.length === 0) return true;
  const { writesMemory, isFence, isBarrier, reads } = statement.mnemonic.properties;
  return writesMemory || isFence || isBarrier || reads === "coherently";
}

/** Whether loads on its two sides may see different things. So they may where a thread waits for others. */
export function separatesLoads(statement: Operation): boolean {
  if (statement.kind !== "instruction" || ordersMemory(statement)) return true;
  const { convergence } = statement.mnemonic.properties;
  return convergence !== "none" && convergence !== "aligned";
}

/** Whether registers keep it from changing places with statements that read and write these. */
export function conflicts(statement: Operation, reads: ReadonlySet<Register>, writes: ReadonlySet<Register>): boolean {
  let found = false;
  forEachMention(
    statement,
    (each) => (found ||= writes.has(each)),
    (each) => (found ||= writes.has(each) || reads.has(each)),
  );
  return found;
}
