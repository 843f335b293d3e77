// What a statement reads and writes, of registers and of the parameters of calls.
import { scalarRegister } from "../../ptx-frontend/declarations.js";
import type {
  Call,
  Instruction,
  Operand,
  PtxFunction,
  Register,
  Statement,
  Variable,
} from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import type { Block } from "../mir/function.js";

export type Location = Register | Variable;

/** A callee that returns its argument, so that a call to it copies a parameter of any shape. */
export const IDENTITY: Register = scalarRegister("identity", typeNamed("b64"));

export function isParameterCopy(statement: Statement): boolean {
  return (statement as Partial<Call>).callee === IDENTITY;
}

/** The `.param` variable that an operand names, other than the kernel's own, which nothing can write. */
export function parameterIn(operand: Operand | undefined, kernel: PtxFunction): Variable | undefined {
  const named = operand?.kind === "symbol" ? operand.symbol : operand?.kind === "address" ? operand.base : undefined;
  return named?.kind === "variable" && named.space === "param" && !kernel.params.includes(named) ? named : undefined;
}

/** Whether `ld.param` or `st.param` moves all of a parameter, to or from one register or constant of its size. */
export function movesWhole({ mnemonic, sources: [address] }: Instruction, parameter: Variable): boolean {
  const { type, vector } = mnemonic.modifiers;
  const isAtStart = address?.kind === "address" && address.offset === 0n && !address.element;
  return isAtStart && !vector && typeNamed(type).bits === 8 * parameter.size;
}

/** What the branch that ends a block depends on. */
export function conditionsOf({ statements }: Block): Operand[] {
  const last = statements.at(-1);
  return last?.kind === "branch" ? [last.guard, last.index].filter((operand) => operand !== undefined) : [];
}
