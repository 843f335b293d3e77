import type { Call, Instruction, Label, Operand, Register, Statement, Variable } from "../../../ptx-frontend/index.js";

/** Gives one copy of a function its own registers, parameters and labels. Copies never overlap, so they share its locals. */
export class Renaming {
  private readonly fresh = new Map<object, object>();

  statement(statement: Statement): Statement {
    if (statement.kind === "label") return this.rename(statement);
    const guard = statement.guard && this.operand(statement.guard);
    switch (statement.kind) {
      case "instruction":
        return { ...this.instruction(statement), guard };
      case "call":
        return { ...this.call(statement), guard };
      case "branch": {
        const targets = statement.targets.map(({ label }) => ({ label: this.rename(label) }));
        return { ...statement, guard, targets, index: statement.index && this.operand(statement.index) };
      }
      default:
        return { ...statement, guard };
    }
  }

  operand(operand: Operand): Operand {
    switch (operand.kind) {
      case "register":
        return this.rename(operand);
      case "vector":
        return { ...operand, elements: this.all(operand.elements) };
      case "symbol":
        return operand.symbol.kind === "variable" ? { ...operand, symbol: this.storage(operand.symbol) } : operand;
      case "address": {
        const { base, element } = operand;
        const indexed = element && { ...element, index: element.index && this.rename(element.index) };
        return { ...operand, base: base && this.storage(base), element: indexed };
      }
      case "image": {
        const [image, sampler] = [this.storage(operand.image), operand.sampler && this.storage(operand.sampler)];
        return { ...operand, image, sampler, coordinates: this.all(operand.coordinates) };
      }
      case "sum":
      case "selected":
        return { ...operand, operand: this.rename(operand.operand) };
      case "negated":
        return { ...operand, operand: this.operand(operand.operand) };
      default:
        return operand;
    }
  }

  /** In the kernel that the copy goes into, a bare `.param` would mean the kernel's. */
  private instruction(instruction: Instruction): Instruction {
    const { mnemonic, destinations, sources } = instruction;
    const isOwn = mnemonic.modifiers.space === "param" && /^(?:ld|st)$/.test(mnemonic.opcode);
    const modifiers = { ...mnemonic.modifiers, space: "param::func" };
    return {
      ...instruction,
      mnemonic: isOwn
        ? { ...mnemonic, modifiers, properties: mnemonic.form.properties(modifiers, mnemonic.opcode) }
        : mnemonic,
      destinations: this.all(destinations),
      sources: this.all(sources),
    };
  }

  private call(call: Call): Call {
    const callee = call.callee.kind === "register" ? this.rename(call.callee) : call.callee;
    return { ...call, callee, args: this.all(call.args), results: this.all(call.results) };
  }

  private all(operands: readonly Operand[]): Operand[] {
    return operands.map((operand) => this.operand(operand));
  }

  private storage<T extends Register | Variable>(named: T): T {
    return named.kind === "register" || named.space === "param" ? this.rename(named) : named;
  }

  private rename<T extends Register | Variable | Label>(named: T): T {
    if (!this.fresh.has(named)) this.fresh.set(named, { ...named });
    return this.fresh.get(named) as T;
  }
}
