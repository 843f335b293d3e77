import { newBranch, newCall } from "../../../ptx-frontend/ast.js";
import { scalarRegister } from "../../../ptx-frontend/declarations.js";
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type { Instruction, Label, Operand, Register, Variable } from "../../../ptx-frontend/index.js";
import { findMnemonics } from "../../../ptx-frontend/instruction-set.js";
import { isLoadOrStore } from "../../analysis/parameters.js";
import { copyOf } from "../../mir/builder.js";
import { type Rename, renameOperand } from "../../mir/operands.js";
import type { MirStatement } from "../../mir/statements.js";

/**
 * Gives one copy of a function its own registers, parameters and labels. Copies never overlap, so they share its
 * locals.
 */
export class Renaming {
  private readonly fresh: Map<object, object>;

  /** `shared` are the registers that belong to no function. */
  constructor(shared: Iterable<Register> = []) {
    this.fresh = new Map(Array.from(shared, (register) => [register, register]));
  }

  statement(statement: MirStatement): MirStatement {
    if (statement.kind === "label") return this.rename(statement);
    const { at } = statement;
    const guard = statement.guard && this.operand(statement.guard);
    switch (statement.kind) {
      case "instruction":
        return this.instruction(statement, guard);
      case "call": {
        const callee = statement.callee.kind === "register" ? this.rename(statement.callee) : statement.callee;
        const [args, results] = [this.all(statement.args), this.all(statement.results)];
        return newCall({ at, guard }, { ...statement, callee, args, results });
      }
      case "copy":
        return {
          kind: "copy",
          at,
          guard,
          formal: statement.formal,
          to: this.operand(statement.to),
          from: this.operand(statement.from),
        };
      case "branch": {
        const targets = statement.targets.map(({ label }) => ({ label: this.rename(label) }));
        return newBranch({ at, guard }, targets, statement.index && this.operand(statement.index));
      }
      default:
        return { kind: statement.kind, at, guard };
    }
  }

  operand(operand: Operand): Operand {
    return renameOperand(operand, this.location);
  }

  /** In the kernel that the copy goes into, a bare `.param` would mean the kernel's. */
  private instruction(instruction: Instruction, guard: Operand | undefined): Instruction {
    const { mnemonic, destinations, sources } = instruction;
    const isOwn = mnemonic.modifiers.space === "param" && isLoadOrStore(mnemonic);
    return copyOf(instruction, {
      guard,
      mnemonic: isOwn ? ofCallee(mnemonic) : mnemonic,
      destinations: this.all(destinations),
      sources: this.all(sources),
    });
  }

  private all(operands: readonly Operand[]): Operand[] {
    return operands.map((operand) => this.operand(operand));
  }

  private readonly location: Rename = (named) =>
    named.kind === "register" || named.space === "param" ? this.rename(named) : named;

  private rename<T extends Register | Variable | Label>(named: T): T {
    if (!this.fresh.has(named)) this.fresh.set(named, another(named));
    return this.fresh.get(named) as T;
  }
}

function another(named: Register | Variable | Label): object {
  if (named.kind === "register") return scalarRegister(named.name, named.type, named.index);
  return named.kind === "label"
    ? { kind: "label", name: named.name, forbidsUnrolling: named.forbidsUnrolling }
    : { ...named };
}

function ofCallee({ form, text }: Mnemonic): Mnemonic {
  return findMnemonics(text.replace(".param", ".param::func")).find((each) => each.form === form) as Mnemonic;
}
