// The statements of the mid-level IR. They are PTX's, with a few instructions of our own and a copy of any shape.
import type { Guarded, Instruction, Label, Operand, Parameter, Statement } from "../../ptx-frontend/index.js";

/** Passes an argument or result of a call that has been inlined. Either side may be a `.param` variable. */
export interface ParameterCopy extends Guarded {
  readonly kind: "copy";
  /** The callee's declaration, which gives the size. */
  readonly formal: Parameter;
  readonly to: Operand;
  readonly from: Operand;
}

export type MirStatement = Statement | ParameterCopy;

/** What a block holds. */
export type Operation = Exclude<MirStatement, Label>;

/** Whether it ends its block. */
export function isTerminator({ kind }: Operation): boolean {
  return kind !== "instruction" && kind !== "call" && kind !== "copy";
}

/** Of two 64-bit registers, with no guard. */
export function isAddition(statement: Operation): statement is Instruction {
  if (statement.kind !== "instruction" || statement.guard) return false;
  const { mnemonic, destinations, sources } = statement;
  if (mnemonic.text !== "add.s64" && mnemonic.text !== "add.u64") return false;
  return destinations[0]?.kind === "register" && sources[0]?.kind === "register" && sources[1]?.kind === "register";
}
