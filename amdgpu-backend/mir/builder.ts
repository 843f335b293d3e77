// Writes new statements, for a pass to build a function from.
import { newBranch } from "../../ptx-frontend/ast.js";
import { checkedInstruction } from "../../ptx-frontend/check.js";
import { scalarRegister } from "../../ptx-frontend/declarations.js";
import type { Guarded, Instruction, Label, Operand, Register } from "../../ptx-frontend/index.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import type { DefUse } from "./def-use.js";
import { mnemonicsNamed } from "./instructions.js";
import type { MirStatement } from "./statements.js";

/** No PTX name has a dot, so this tells our registers from the program's. */
const TEMPORARY = "%.";

/** By bits. PTX has no `mov` of a byte. */
const NARROW_COPIES: Partial<Record<number, string>> = { 1: "mov.pred", 8: "cvt.u8.u8" };

/** `name` is only for the reader of a dump. */
export function newRegister(type: string, name = "t"): Register {
  return scalarRegister(TEMPORARY + name, typeNamed(type));
}

/** Makes registers like given ones, for a pass that needs thousands. Each has its own place in a `RegisterMap`. */
export function registerMaker({ unusedIndex }: DefUse): (like: Register) => Register {
  let index = unusedIndex;
  return ({ type }) => scalarRegister(`${TEMPORARY}t`, type, index++);
}

export function isTemporary({ name }: Register): boolean {
  return name.startsWith(TEMPORARY);
}

export function newLabel(): Label {
  return { kind: "label", name: "", forbidsUnrolling: false };
}

export function integer(value: number | bigint): Operand {
  return { kind: "integer", value: BigInt(value), unsigned: false };
}

/** `!p` of a predicate, and `-a` of a number. */
export function not(operand: Operand): Operand {
  return operand.kind === "negated" ? operand.operand : { kind: "negated", operand };
}

/** The operands come in PTX's order, destinations first. */
export function newInstruction({ at, guard }: Guarded, name: string, operands: readonly Operand[]): Instruction {
  for (const mnemonic of mnemonicsNamed(name)) {
    const checked = checkedInstruction(at, guard, mnemonic, operands, undefined);
    if (typeof checked !== "string") return checked;
  }
  throw new Error(`no form of ${name} takes these operands`);
}

/** Annotations go by an instruction's identity, so none may stand in two places. */
export function copyOf(instruction: Instruction, changes?: Partial<Instruction>): Instruction {
  // With its fields in the parser's order, it has the shape that V8 expects.
  const { kind, at, guard, mnemonic, destinations, sources } = { ...instruction, ...changes };
  return { kind, at, guard, mnemonic, destinations, sources };
}

export class MirBuilder {
  readonly statements: MirStatement[] = [];

  /** New statements get the source position of the last one that was kept. */
  constructor(private at: number) {}

  keep(statement: MirStatement): void {
    if (statement.kind !== "label") this.at = statement.at;
    this.statements.push(statement);
  }

  emit(name: string, ...operands: readonly (Operand | number)[]): void {
    const written = operands.map((operand) => (typeof operand === "number" ? integer(operand) : operand));
    this.statements.push(newInstruction({ at: this.at, guard: undefined }, name, written));
  }

  /** Emits an instruction whose destination is a new register. */
  compute(type: string, name: string, ...sources: readonly (Operand | number)[]): Register {
    const result = newRegister(type);
    this.emit(name, result, ...sources);
    return result;
  }

  copy(to: Register, from: Operand | number): void {
    this.emit(NARROW_COPIES[to.type.bits] ?? `mov.b${to.type.bits}`, to, from);
  }

  jump(label: Label, guard?: Operand): void {
    this.statements.push(newBranch({ at: this.at, guard }, [{ label }]));
  }

  when(condition: Operand | undefined, emit: () => void): void {
    const after = newLabel();
    if (condition) this.jump(after, not(condition));
    emit();
    if (condition) this.keep(after);
  }
}
