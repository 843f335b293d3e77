import { elementsOf, SINK } from "../../ptx-frontend/ast.js";
import type { Modifiers } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { type PtxType, typeNamed } from "../../ptx-frontend/types.js";
import type { Builder } from "../llvm/ir/builder.js";
import type { Value } from "../llvm/ir/values.js";
import type { FunctionContext } from "./function-context.js";
import { operandPointer, sharedPointer } from "./memory/addresses.js";
import { readOperand } from "./operands.js";
import { irType } from "./value-types.js";

/** One instruction, as its rule sees it. Sources are numbered from 0 as in the form, and read when asked for. */
export class InstructionContext {
  readonly ir: Builder;
  readonly opcode: string;
  readonly modifiers: Modifiers;

  constructor(
    readonly fn: FunctionContext,
    readonly instruction: Instruction,
    /** The key of its shared state. */
    private readonly family: object,
  ) {
    this.ir = fn.ir;
    this.opcode = instruction.mnemonic.opcode;
    this.modifiers = instruction.mnemonic.modifiers;
  }

  get a(): Value {
    return this.value(0);
  }

  get b(): Value {
    return this.value(1);
  }

  get c(): Value {
    return this.value(2);
  }

  /** What fills the slot named `type`. */
  get type(): PtxType {
    return typeNamed(this.modifiers.type);
  }

  get signed(): boolean {
    return this.type.kind === "signed";
  }

  /** The family's own shared memory, zeroed when the block starts. */
  get sharedState(): Value {
    const state = this.fn.plan.sharedStates.get(this.family);
    if (!state) throw new Error("the family asked for no shared state");
    return sharedPointer(this.ir, state.offset);
  }

  operand(index: number): Operand {
    return this.instruction.sources[index] ?? SINK;
  }

  /** Whether an optional source was given. */
  has(index: number): boolean {
    return this.operand(index).kind !== "sink";
  }

  value(index: number): Value {
    return readOperand(this.fn, this.operand(index), this.sourceType(index));
  }

  /** All the sources, with `negate` applied to those that have a minus sign. */
  signedValues(negate: (value: Value) => Value): Value[] {
    const values = this.instruction.sources.map((_, index) => this.value(index));
    return values.map((value, index) => (this.operand(index).kind === "negated" ? negate(value) : value));
  }

  /** The same bits in any type, for a rule that only moves them. */
  asHeld(index: number): Value {
    const { fn } = this;
    const operand = this.operand(index);
    const type = irType(this.sourceType(index));
    const isWhole = operand.kind === "register" && operand.type.bits === type.bits;
    return isWhole ? fn.registers.read(operand, fn.block, type) : this.value(index);
  }

  /** The elements of a vector, or the coordinates in an image's address. */
  values(index: number): Value[] {
    const operand = this.operand(index);
    const { length } = this.instruction.mnemonic.sources[index] ?? {};
    const elements = operand.kind === "image" ? operand.coordinates.slice(0, length) : elementsOf(operand);
    return elements.map((element) => readOperand(this.fn, element, this.sourceType(index)));
  }

  constant(index: number): number {
    const operand = this.operand(index);
    if (operand.kind !== "integer") throw new Error(`source ${index} is not a constant`);
    return Number(operand.value);
  }

  /** A pointer into `space`, by default the one in the slot of that name. */
  pointer(index: number, space = this.modifiers.space): Value {
    const operand = this.operand(index);
    if (operand.kind !== "address") throw new Error(`source ${index} is not an address`);
    return operandPointer(this.fn, operand, space);
  }

  /** Whether a destination is a register that something reads, and so worth computing. */
  needs(index: number): boolean {
    return this.fn.mir.defUse.isRead(this.instruction.destinations[index] ?? SINK);
  }

  refuse(detail?: string): never {
    const { text } = this.instruction.mnemonic;
    return this.fn.refuse(detail ? `${text} (${detail})` : text);
  }

  writeResults(results: readonly Value[]): void {
    const { destinations, mnemonic } = this.instruction;
    let next = 0;
    for (let index = 0; index < destinations.length; index++) {
      const destination = destinations[index] as Operand;
      const signed = mnemonic.destinations[index]?.type?.kind === "signed";
      if (destination.kind !== "vector") this.writeResult(index, destination, results[next++], signed);
      else for (const element of destination.elements) this.writeResult(index, element, results[next++], signed);
    }
  }

  private writeResult(index: number, to: Operand, result: Value | undefined, signed: boolean): void {
    if (result) this.fn.write(to, result, signed);
    else if (this.needs(index)) throw new Error(`the rule of ${this.instruction.mnemonic.text} gave too few results`);
  }

  private sourceType(index: number): PtxType {
    const type = this.instruction.mnemonic.sources[index]?.type;
    if (!type) throw new Error(`source ${index} has no type`);
    return type;
  }
}
