// Moves global loads up to one place, each with the arithmetic that must stay before it.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import { conflicts, isArithmetic } from "./hoisting.js";
import { forEachMention } from "./operands.js";
import type { MirStatement } from "./statements.js";

/** What moves holds its registers for longer, so both are bounded. */
export interface Reach {
  /** Of all the loads that move. */
  readonly registers: number;
  /** How far each may move. */
  readonly statements: number;
}

/** It minds only registers. The caller sees that control only skips forward, and that no access is in the way. */
export class Gathering {
  private registers = 0;

  constructor(
    private readonly statements: MirStatement[],
    /** The index of the statement before which the loads gather. */
    private start: number,
    private readonly reach: Reach,
  ) {}

  /** Moves the load at `index`, if it can. Later statements keep their indices. */
  take(load: Instruction, index: number): boolean {
    const { statements, start, reach } = this;
    const registers = this.registers + elementsOf(load.destinations[0]).length;
    if (registers > reach.registers || index - start >= reach.statements) return false;
    const [reads, writes] = [new Set<Register>(), new Set<Register>()];
    const [moved, passed]: [MirStatement[], MirStatement[]] = [[], []];
    let isSkipped = false;
    for (const statement of statements.slice(start, index + 1).reverse()) {
      if (statement.kind === "label" || statement.kind === "branch") isSkipped = statement.kind === "label";
      if (statement.kind === "label" || (statement !== load && !conflicts(statement, reads, writes))) {
        passed.push(statement);
        continue;
      }
      if (statement !== load && (isSkipped || statement.kind !== "instruction" || !isArithmetic(statement)))
        return false;
      moved.push(statement);
      forEachMention(
        statement,
        (each) => reads.add(each),
        (each) => writes.add(each),
      );
    }
    statements.splice(start, moved.length + passed.length, ...moved.reverse(), ...passed.reverse());
    this.start += moved.length;
    this.registers = registers;
    return true;
  }
}
