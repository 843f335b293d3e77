import { checkOperands } from "../../ptx-frontend/check.js";
import { scalarRegister } from "../../ptx-frontend/declarations.js";
import { matchForm } from "../../ptx-frontend/forms.js";
import type { Instruction, Label, Operand, Register, Statement } from "../../ptx-frontend/index.js";
import { findMnemonics } from "../../ptx-frontend/instruction-set.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import { MIR_FORMS } from "./instructions.js";

/** Not Infinity, which would make V8 box the counts of every register. */
const MANY = 1 << 29;

/** Its counts promise lowering nothing, so it may be written and read anywhere. */
export function newRegister(type: string): Register {
  return scalarRegister("scheduler", typeNamed(type), 0, MANY);
}

export function newLabel(): Label {
  return { kind: "label", name: "scheduler" };
}

export function integer(value: number | bigint): Operand {
  return { kind: "integer", value: BigInt(value), unsigned: false };
}

export function not(predicate: Operand): Operand {
  return predicate.kind === "negated" ? predicate.operand : { kind: "negated", operand: predicate };
}

/** Statements as they are written, one after another. */
export class MirBuilder {
  readonly statements: Statement[] = [];

  /** New statements get the position of the last one that was kept. */
  constructor(private at: number) {}

  keep(statement: Statement): void {
    if (statement.kind !== "label") this.at = statement.at;
    this.statements.push(statement);
  }

  emit(text: string, ...operands: readonly (Operand | number)[]): Instruction {
    const written = operands.map((operand) => (typeof operand === "number" ? integer(operand) : operand));
    const own = Object.values(MIR_FORMS)
      .flat()
      .filter(({ opcodes }) => opcodes.includes(text.split(".")[0] ?? ""));
    for (const mnemonic of [...findMnemonics(text), ...own.flatMap((form) => matchForm(form, text) ?? [])]) {
      const checked = checkOperands(mnemonic, written, undefined);
      if (typeof checked === "string") continue;
      const { destinations, sources } = checked;
      const instruction = {
        kind: "instruction",
        at: this.at,
        guard: undefined,
        mnemonic,
        destinations,
        sources,
      } as const;
      this.statements.push(instruction);
      return instruction;
    }
    throw new Error(`the scheduler wrote a bad ${text}`);
  }

  /** Emits an instruction whose destination is a new register. */
  compute(type: string, text: string, ...sources: readonly (Operand | number)[]): Register {
    const result = newRegister(type);
    this.emit(text, result, ...sources);
    return result;
  }

  copy(to: Register, from: Operand | number): void {
    this.emit(to.type.bits === 1 ? "mov.pred" : `mov.b${to.type.bits}`, to, from);
  }

  jump(label: Label, guard?: Operand): void {
    this.statements.push({ kind: "branch", at: this.at, guard, targets: [{ label }] });
  }

  when(condition: Operand | undefined, emit: () => void): void {
    const after = newLabel();
    if (condition) this.jump(after, not(condition));
    emit();
    if (condition) this.keep(after);
  }
}
