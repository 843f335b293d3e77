import { encodeConstant } from "../../ptx-frontend/constants.js";
import type { Operand, PtxError, PtxFunction, Register, Variable } from "../../ptx-frontend/index.js";
import type { PtxType } from "../../ptx-frontend/types.js";
import { functionToken } from "../analysis/indirect-calls.js";
import { Builder } from "../llvm/ir/builder.js";
import type { StackSlot } from "../llvm/ir/function-text.js";
import { constant, FALSE, i1, int, type Type, type Value } from "../llvm/ir/values.js";
import { Block } from "../mir/function.js";
import type { Schedule } from "../passes/thread-scheduling/index.js";
import type { Target } from "../targets.js";
import type { Environment } from "./abi/environment.js";
import type { KernelPlan } from "./kernel-plan.js";
import { Addresses, toInteger } from "./memory/addresses.js";
import { LdsOverflowBuilder } from "./memory/lds-overflow.js";
import { Registers } from "./registers.js";
import { readSpecialRegister } from "./special-registers.js";
import { irType } from "./value-types.js";

/** What one kernel's functions share while they are lowered for one target. */
export interface KernelContext {
  readonly plan: KernelPlan;
  readonly target: Target;
  readonly environment: Environment;
}

/** The state of one function while it is lowered: where we are, and what its operands hold. */
export class FunctionContext implements KernelContext {
  readonly ir: Builder;
  readonly registers: Registers;
  readonly addresses = new Addresses(this);
  /** For `perFunction`. */
  readonly kept = new Map<unknown, unknown>();
  readonly plan: KernelPlan;
  readonly target: Target;
  readonly environment: Environment;
  /** Of the current statement. */
  block = new Block();
  at: number;
  isGuarded = false;
  private carryFlag: StackSlot | undefined;

  constructor(
    readonly source: PtxFunction,
    kernelContext: KernelContext,
    /** Of a kernel. */
    readonly schedule?: Schedule,
  ) {
    ({ plan: this.plan, target: this.target, environment: this.environment } = kernelContext);
    this.ir = this.plan.overflowsLds ? new LdsOverflowBuilder(this.target) : new Builder(this.target);
    this.registers = new Registers(this.ir, schedule?.sharedStorage);
    this.at = source.at;
  }

  /** CC.CF of the extended-precision instructions. */
  get carry(): StackSlot {
    return (this.carryFlag ??= this.ir.stackSlot(i1, FALSE));
  }

  /** A register's low bits. */
  read(register: Register, type: Type): Value {
    return this.fit(this.registers.read(register, this.block, type), type);
  }

  /** The checker has seen that the operand can be a `type`. A selector or a minus sign is the rule's to apply. */
  value(operand: Operand, type: PtxType): Value {
    const { ir } = this;
    const wanted = irType(type);
    switch (operand.kind) {
      case "register":
        return this.read(operand, wanted);
      case "integer":
      case "float":
        return ir.bitcast(constant(int(type.bits), encodeConstant(operand, type) ?? 0), wanted);
      case "special":
        return this.fit(readSpecialRegister(this, operand.name, operand.component), wanted);
      case "negated":
        return wanted === i1 ? ir.not(this.value(operand.operand, type)) : this.value(operand.operand, type);
      case "selected":
        return this.value(operand.operand, type);
      case "sum":
        return ir.add(this.value(operand.operand, type), operand.offset);
      case "address":
        return toInteger(ir, this.addresses.ofOperand(operand, (operand.base as Variable).space), wanted);
      case "symbol": {
        const { symbol, offset } = operand;
        if (symbol.kind === "function") {
          if (wanted.bits < 64) this.refuse("a function's address in 32 bits");
          return constant(wanted, functionToken(symbol) + offset);
        }
        const pointer = this.addresses.ofVariable(symbol);
        // The name of a texture or surface stands for its handle.
        if (symbol.type.kind === "opaque") return this.fit(ir.load(int(64), pointer), wanted);
        return ir.add(toInteger(ir, pointer, wanted), offset);
      }
      default:
        throw new Error(`a ${operand.kind} is not a value`);
    }
  }

  /** A value narrower than its register is extended. */
  write(destination: Operand, value: Value, signed = false): void {
    if (destination.kind === "selected") {
      this.write(destination.operand, value, signed);
      return;
    }
    if (destination.kind !== "register") return;
    const { bits } = destination.type;
    const fitted = value.type.bits === bits ? value : this.ir.resize(this.ir.bits(value), int(bits), signed);
    this.registers.write(destination, this.isGuarded ? undefined : this.block, fitted);
  }

  error(code: string, message: string, remedy?: string): PtxError {
    return this.source.module.source.error(this.at, code, message, remedy);
  }

  refuse(what: string, remedy = "use a build of the application that does without it, such as one for sm_86"): never {
    throw this.error("unsupported-instruction", `${what} is not supported`, remedy);
  }

  private fit(value: Value, type: Type): Value {
    const { ir } = this;
    return ir.bitcast(value.type.bits === type.bits ? value : ir.resize(ir.bits(value), int(type.bits)), type);
  }
}
