// Where the result of a floating-point sum or product goes, within its superblock: the run of blocks around it that
// control neither leaves nor enters. That is as far as NVIDIA's assembler looks when it contracts.
import type { Form, Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Register } from "../../ptx-frontend/index.js";
import convert from "../../ptx-frontend/instructions/convert.js";
import float from "../../ptx-frontend/instructions/float.js";
import half from "../../ptx-frontend/instructions/half.js";
import type { Block, Point } from "../mir/cfg.js";
import { countBefore, type DefUse, type Use } from "../mir/def-use.js";
import type { MirFunction } from "../mir/function.js";
import { CONTRACTED_FORMS } from "../mir/instructions.js";
import { copiedOperand } from "../mir/operands.js";
import { isTerminator, type Operation } from "../mir/statements.js";

export const SUMS: ReadonlySet<Form> = new Set([...float.add, ...half.add]);
export const PRODUCTS: ReadonlySet<Form> = new Set([...float.multiply, ...half.multiply]);
export const EXTREMES: ReadonlySet<Form> = new Set([...float.extreme, ...half.extreme]);
export const ARITHMETIC: ReadonlySet<Form> = new Set(
  [...SUMS, ...PRODUCTS, float.multiplyAdd, half.multiplyAdd, CONTRACTED_FORMS.float, CONTRACTED_FORMS.half].flat(),
);

export interface FloatUse {
  readonly use: Use;
  /** What holds the result there, and whether that is its negation. */
  readonly register: Register;
  readonly negated: boolean;
}

export class FloatUses {
  private readonly defUse: DefUse;
  /** For each block, by its order, the first block of its superblock. */
  private readonly heads: Block[] = [];
  private readonly upwardExposed = new Map<Register, boolean>();

  constructor({ blocks, defUse }: MirFunction) {
    this.defUse = defUse;
    // In reverse postorder, a block that continues another comes just after it.
    for (const block of blocks) this.heads.push((continuesPrevious(block) ? this.heads.at(-1) : undefined) ?? block);
  }

  /**
   * All the uses of an instruction's result, seen through copies and negations. Dead ones are left out. Gives nothing
   * if it may have uses outside the superblock, or if a guard mixes it with another value.
   */
  of(instruction: Instruction, point: Point): FloatUse[] | undefined {
    const [result] = instruction.destinations;
    if (instruction.guard || result?.kind !== "register") return undefined;
    const found: FloatUse[] = [];
    const holders = [{ register: result, point, negated: false }];
    for (const { register, point, negated } of holders) {
      const uses = this.usesUntilOverwritten(register, point);
      if (!uses) return undefined;
      for (const use of uses) {
        const { statement } = use;
        if (this.isDead(statement)) continue;
        const effect = statement.kind === "instruction" && effectOn(statement, instruction.mnemonic);
        const [to] = effect ? statement.destinations : [];
        if (to?.kind !== "register") found.push({ use, register, negated });
        else holders.push({ register: to, point: use, negated: negated !== (effect === "negates") });
      }
    }
    return found;
  }

  /** Whether it has results, all unread, and no other effect. */
  isDead(statement: Operation): boolean {
    if (statement.kind !== "instruction") return false;
    const { destinations, mnemonic } = statement;
    for (const destination of destinations)
      if (destination.kind === "sink" || this.defUse.isRead(destination)) return false;
    return destinations.length > 0 && !mnemonic.properties.writesMemory && mnemonic.properties.convergence === "none";
  }

  /** The reads of what is written to a register at `point`, if they are all in its superblock. */
  private usesUntilOverwritten(register: Register, { block, index }: Point): readonly Use[] | undefined {
    const uses = this.defUse.usesOf(register);
    const start = { block, index: index + 1 };
    if (this.defUse.isWrittenOnce(register) && !this.defUse.isReturned(register) && this.allFollow(uses, start))
      return uses;
    const definitions = this.defUse.definitionsOf(register);
    const next = definitions.at(countBefore(definitions, start));
    const isOverwritten = next !== undefined && this.headOf(next) === this.headOf(start);
    if (isOverwritten ? next.statement.guard : this.isUpwardExposed(register)) return undefined;
    const first = countBefore(uses, start);
    if (isOverwritten) return uses.slice(first, countBefore(uses, { block: next.block, index: next.index + 1 }));
    let end = first;
    while (end < uses.length && this.headOf(uses[end] as Use) === this.headOf(start)) end++;
    return uses.slice(first, end);
  }

  private allFollow(uses: readonly Use[], start: Point): boolean {
    return countBefore(uses, start) === 0 && this.headOf(uses.at(-1) ?? start) === this.headOf(start);
  }

  /** Whether the caller reads it, or any superblock does before it has written it. */
  private isUpwardExposed(register: Register): boolean {
    const { defUse } = this;
    const definitions = defUse.definitionsOf(register);
    let isExposed = definitions.length > 1 ? this.upwardExposed.get(register) : undefined;
    if (isExposed !== undefined) return isExposed;
    const certain = definitions.filter(({ statement }) => !statement.guard);
    const seesEarlierValue = (use: Use): boolean => {
      const count = countBefore(certain, use);
      return count === 0 || this.headOf(certain[count - 1] as Point) !== this.headOf(use);
    };
    isExposed =
      defUse.isReturned(register) ||
      defUse.usesOf(register).some((use) => seesEarlierValue(use) && !this.isDead(use.statement));
    if (definitions.length > 1) this.upwardExposed.set(register, isExposed);
    return isExposed;
  }

  private headOf({ block }: Point): Block | undefined {
    return this.heads[block.order];
  }
}

function continuesPrevious({ predecessors: [previous, other] }: Block): boolean {
  if (!previous || other || previous.successors.length > 1) return false;
  const last = previous.statements.at(-1);
  return !last || !isTerminator(last) || last.kind === "branch";
}

/** What `user` does to a result of `producer`, if it is something that NVIDIA's assembler contracts through. */
function effectOn(user: Instruction, producer: Mnemonic): "copies" | "negates" | undefined {
  if (user.guard || user.sources[0]?.kind !== "register") return undefined;
  if (copiedOperand(user)) return "copies";
  const { form, opcode, modifiers } = user.mnemonic;
  const { type, ftz } = producer.modifiers;
  if (convert.floatToFloat.includes(form))
    return modifiers.to === "f32" && modifiers.type === "f32" && !modifiers.ftz && !modifiers.sat
      ? "copies"
      : undefined;
  const isPlain = modifiers.ftz ? ftz && type === "f32" : type !== "bf16x2";
  return opcode === "neg" && modifiers.type === type && isPlain ? "negates" : undefined;
}
