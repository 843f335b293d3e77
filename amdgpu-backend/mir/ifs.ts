// Short `if`s with no `else`, and the loads that passes move among them.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import type { Block } from "./cfg.js";
import { isGlobalLoad, ordersMemory } from "./hoisting.js";
import type { Operation } from "./statements.js";

/** The branch that ends `head` skips `body` on `condition`. */
export interface If {
  readonly body: Block;
  readonly condition: Operand;
  readonly head: Block;
  readonly join: Block;
}

export function ifAfter(head: Block): If | undefined {
  const [join, body] = head.successors;
  if (!join || !body || head.successors.length > 2 || body !== head.next || body.predecessors.length > 1)
    return undefined;
  if (body.successors.length > 1 || body.successors[0] !== join || join.predecessors.length > 2) return undefined;
  const condition = head.statements.at(-1)?.guard;
  return condition && { body, condition, head, join };
}

/** Of global memory, into one register. */
export function isPlainLoad(statement: Operation): statement is Instruction {
  if (statement.kind !== "instruction" || statement.guard || !isGlobalLoad(statement) || ordersMemory(statement))
    return false;
  const [result, second] = elementsOf(statement.destinations[0]);
  return !second && result?.kind === "register" && result.type.bits >= 16 && result.type.bits <= 64;
}

export function resultOf(load: Instruction): Register {
  return elementsOf(load.destinations[0])[0] as Register;
}
