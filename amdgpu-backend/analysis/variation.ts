// Which registers probably differ between threads. This is only a guess, for choices that cannot change a result. It costs
// a fraction of what `uniformity.ts` does to prove the opposite.
import type { Operand, Register } from "../../ptx-frontend/index.js";
import type { DefUse, Definition } from "../mir/def-use.js";
import { forEachRead } from "../mir/operands.js";
import { RegisterMap } from "../mir/register-map.js";

/** In instructions. What lies further back counts as uniform. */
const FARTHEST = 200;

const isThreadIndex = (operand: Operand): boolean =>
  operand.kind === "special" && (operand.name === "%tid" || operand.name === "%laneid");

export class Variation {
  private readonly guesses = new RegisterMap<boolean>();

  constructor(private readonly defUse: DefUse) {}

  mayVary(register: Register, distance = 0): boolean {
    const known = this.guesses.get(register);
    if (known !== undefined || distance === FARTHEST) return known ?? false;
    // For a loop that leads back here.
    this.guesses.set(register, false);
    const varies = this.defUse.definitionsOf(register).some((each) => this.makesVary(each, distance));
    this.guesses.set(register, varies);
    return varies;
  }

  private makesVary({ statement }: Definition, distance: number): boolean {
    if (statement.kind !== "instruction" || statement.mnemonic.properties.result !== "lanewise") return true;
    let varies = statement.sources.some(isThreadIndex);
    forEachRead(statement, (register) => (varies ||= this.mayVary(register, distance + 1)));
    return varies;
  }
}
