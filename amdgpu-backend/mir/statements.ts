// The statements of the mid-level IR. They are PTX's, with a few instructions of our own and a copy of any shape.
import type { Guarded, Label, Operand, Parameter, Statement } from "../../ptx-frontend/index.js";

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
