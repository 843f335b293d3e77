// What scheduled code needs that PTX cannot say. The parser knows none of it.
import { scalarRegister } from "../../ptx-frontend/declarations.js";
import { form } from "../../ptx-frontend/forms.js";
import type { Call, Register, Statement } from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";

export const PRIVATE_FORMS = {
  /** A vote of the wave, which may hold two warps. */
  anyInWave: form("wave", "any", "=pred, pred"),
  /** The halves of a counted barrier. The first takes its id, count and vote, and gives the round that the warp joined. */
  joinRound: form("round", "join", "=u32, u32, u32?, pred"),
  /** From the id and that round: whether it is over, and its votes. */
  testRound: form("round", "test", "=pred, =u32, u32, u32"),
};

/** A callee that returns its argument, so that a call to it copies a parameter of any shape. */
export const IDENTITY: Register = scalarRegister("identity", typeNamed("b64"));

export function isParameterCopy(statement: Statement): boolean {
  return (statement as Partial<Call>).callee === IDENTITY;
}
