// A masked load is a global one that control may skip. A row of them waits for memory only once if nothing touches their
// results until the last has started.
import type { Instruction, Register } from "../../../ptx-frontend/index.js";
import type { Builder } from "../../llvm/ir/builder.js";
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { constant, int, type Type } from "../../llvm/ir/values.js";
import type { Block, Point } from "../../mir/cfg.js";
import type { DefUse } from "../../mir/def-use.js";
import { copiedOperand } from "../../mir/operands.js";
import type { Operation } from "../../mir/statements.js";

/** In statements. */
const LONGEST_ARM = 32;

/** A load that writes the register, itself or through a copy, and that control may skip on its way to `reader`. */
export function maskedLoadInto(register: Register, reader: Block, defUse: DefUse): Instruction | undefined {
  for (const definition of defUse.definitionsOf(register)) {
    const copied = copiedOperand(definition.statement);
    const { statement, block } =
      (copied?.kind === "register" && defUse.definitionInBlock(copied, definition)) || definition;
    if (mayLoadGlobal(statement) && (statement.guard || !block.dominates(reader))) return statement;
  }
  return undefined;
}

/** Whether the point is in the short arm of a branch, with a load to come. */
export function precedesMaskedLoad({ block: { predecessors, successors, statements }, index }: Point): boolean {
  const isArm = predecessors.length === 1 && successors.length === 1 && statements.length <= LONGEST_ARM;
  return isArm && statements.slice(index).some(mayLoadGlobal);
}

function mayLoadGlobal(statement: Operation): statement is Instruction {
  if (statement.kind !== "instruction") return false;
  const { opcode, modifiers } = statement.mnemonic;
  return opcode === "ld" && (modifiers.space ?? "global") === "global";
}

/**
 * The stack slot of such a load's register. It is shielded, or LLVM would move the first use up into the load's branch.
 * It holds a whole word, since RDNA 3 waits for a load into half of a register before it writes the other half.
 */
export function loadedSlot(ir: Builder, type: Type, load: Instruction): StackSlot {
  const word = int(Math.max(type.bits, 32));
  const slot = ir.stackSlot(word, constant(word, 0));
  // The load extends its result this way for nothing.
  const isSigned = load.mnemonic.destinations[0]?.type?.kind === "signed";
  return {
    get: () => ir.bitcast(ir.resize(ir.shielded(slot.get()), int(type.bits)), type),
    set: (value) => slot.set(ir.resize(ir.bits(value), word, isSigned)),
  };
}
