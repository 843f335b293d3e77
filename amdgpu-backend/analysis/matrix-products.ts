// The registers of the instructions that products are planned around.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand, Register, Statement } from "../../ptx-frontend/index.js";

/** The destination and source of a `mov` that always copies one whole operand to a register. */
export function asCopy(statement: Statement): readonly [to: Register, from: Operand] | undefined {
  if (statement.kind !== "instruction" || statement.guard || statement.mnemonic.opcode !== "mov") return undefined;
  const [[to], [from]] = [statement.destinations, statement.sources];
  return to?.kind === "register" && (from?.kind === "register" || from?.kind === "integer") ? [to, from] : undefined;
}

export function sumsOf({ destinations, sources }: Instruction): { c: readonly Operand[]; d: readonly Operand[] } {
  return { c: elementsOf(sources[2]), d: elementsOf(destinations[0]) };
}
