// What registers probably vary with. This is only a guess, for choices that cannot change a result. It costs a fraction
// of what `uniformity.ts` does to prove that they do not.
import type { Operand, Register } from "../../ptx-frontend/index.js";
import type { DefUse, Definition } from "../mir/def-use.js";
import { forEachRead } from "../mir/operands.js";
import { RegisterMap } from "../mir/register-map.js";

/** In instructions. What lies further back counts as uniform. */
const FARTHEST = 200;

/** Bits for `%tid.x` or the lane, for the other thread indices, and for all else that is no constant. */
export const [COLUMN, ROW, REST] = [1, 2, 4];
const ALL = COLUMN | ROW | REST;

export class Variation {
  private readonly guesses: RegisterMap<number>;

  constructor(private readonly defUse: DefUse) {
    this.guesses = new RegisterMap(defUse.unusedIndex);
  }

  /** Between the threads of a block. */
  mayVary(operand: Operand | undefined): boolean {
    if (operand?.kind === "negated") return this.mayVary(operand.operand);
    return operand?.kind === "register" && (this.causesOf(operand) & (COLUMN | ROW)) !== 0;
  }

  causesOf(register: Register, distance = 0): number {
    const known = this.guesses.get(register);
    if (known !== undefined || distance === FARTHEST) return known ?? REST;
    // For a loop that leads back here.
    this.guesses.set(register, REST);
    let causes = 0;
    for (const each of this.defUse.definitionsOf(register)) causes |= this.ofDefinition(each, distance);
    this.guesses.set(register, causes);
    return causes;
  }

  private ofDefinition({ statement }: Definition, distance: number): number {
    if (statement.kind !== "instruction" || statement.mnemonic.properties.result !== "lanewise") return COLUMN | REST;
    let causes = statement.mnemonic.properties.reads === "nothing" ? 0 : REST;
    for (const source of statement.sources) causes |= ofSpecial(source);
    forEachRead(statement, (register) => causes === ALL || (causes |= this.causesOf(register, distance + 1)));
    return causes;
  }
}

function ofSpecial(operand: Operand): number {
  if (operand.kind !== "special") return 0;
  if (operand.name === "%tid") return operand.component === "x" ? COLUMN : ROW;
  return operand.name === "%laneid" ? COLUMN : REST;
}
