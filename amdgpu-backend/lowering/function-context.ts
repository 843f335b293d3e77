import type { Operand, PtxError, PtxFunction, Register, Variable } from "../../ptx-frontend/index.js";
import type { Builder } from "../llvm/ir/builder.js";
import type { StackSlot } from "../llvm/ir/function-text.js";
import { FALSE, i1, int, type Type, type Value } from "../llvm/ir/values.js";
import { Block } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import type { Target } from "../targets.js";
import type { Environment } from "./abi/environment.js";
import type { KernelContext, KernelPlan } from "./kernel-context.js";
import { Registers } from "./registers.js";
import { irType } from "./value-types.js";

/** The state of one function while it is lowered: where we are, and what its registers hold. */
export class FunctionContext implements KernelContext {
  readonly plan: KernelPlan;
  readonly target: Target;
  readonly environment: Environment;
  readonly flushesSubnormals: boolean;
  readonly hasHalfWaves: boolean;
  readonly hasAlignedRows: boolean;
  readonly pressures: KernelContext["pressures"];
  readonly source: PtxFunction;
  readonly registers: Registers;
  /** Pointers to its locals and parameters. */
  readonly variables = new Map<Variable, Value>();
  /** For `perFunction`. */
  readonly kept = new Map<unknown, unknown>();
  /** Emits what must come before each return. */
  epilogue: (() => void) | undefined;
  /** Of the current statement. */
  block = new Block();
  index = 0;
  at: number;
  isGuarded = false;
  private carryFlag: StackSlot | undefined;

  constructor(
    readonly mir: MirFunction,
    readonly ir: Builder,
    { plan, target, environment, flushesSubnormals, hasHalfWaves, hasAlignedRows, pressures }: KernelContext,
  ) {
    this.plan = plan;
    this.target = target;
    this.environment = environment;
    this.flushesSubnormals = flushesSubnormals;
    this.hasHalfWaves = hasHalfWaves;
    this.hasAlignedRows = hasAlignedRows;
    this.pressures = pressures;
    this.source = mir.source;
    this.registers = new Registers(ir, mir);
    this.at = mir.source.at;
  }

  /** CC.CF of the extended-precision instructions. */
  get carry(): StackSlot {
    return (this.carryFlag ??= this.ir.stackSlot(i1, FALSE));
  }

  /** A register's low bits. */
  read(register: Register, type: Type): Value {
    return this.fit(this.registers.read(register, this.block, type), type);
  }

  /** A value narrower than its register is extended. */
  write(destination: Operand, value: Value, signed = false): void {
    const register = destination.kind === "selected" ? destination.operand : destination;
    if (register.kind !== "register") return;
    const { bits } = register.type;
    const fitted = value.type.bits === bits ? value : this.ir.resize(this.ir.bits(value), int(bits), signed);
    this.registers.write(register, this.isGuarded ? undefined : this.block, fitted);
  }

  /** From here on, LLVM does not know how the register's value was computed. */
  pin(register: Register): void {
    this.write(register, this.ir.pinned(this.read(register, irType(register.type))));
  }

  /** The value's bits as another type, truncated or extended with zeros. */
  fit(value: Value, type: Type): Value {
    const { ir } = this;
    return ir.bitcast(value.type.bits === type.bits ? value : ir.resize(ir.bits(value), int(type.bits)), type);
  }

  error(code: string, message: string, remedy?: string): PtxError {
    return this.source.module.source.error(this.at, code, message, remedy);
  }

  refuse(what: string, remedy = "use a build of the application that does without it, such as one for sm_86"): never {
    throw this.error("unsupported-instruction", `${what} is not supported`, remedy);
  }
}
