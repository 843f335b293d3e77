// Chooses the hardware's mode for f32 subnormals, which holds for a kernel and all its callees. It flushes them if some
// instruction has `.ftz` and none would mind. A `.ftz` result then needs no flushing where only `.ftz` arithmetic uses
// it.
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction } from "../../ptx-frontend/index.js";
import { UNKNOWN } from "../../ptx-frontend/properties.js";
import { ARITHMETIC, EXTREMES, type FloatUse, FloatUses } from "../analysis/float-uses.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { mapFunctions } from "../mir/program.js";
import type { Pass } from "./pass.js";

/** What an instruction does with f32 subnormals, if the mode would change its result. */
export type SubnormalsOf = (mnemonic: Mnemonic) => "flushed" | "kept" | undefined;

/** That depends on how the instruction is lowered, so the rules say it. */
export function denormalMode(subnormalsOf: SubnormalsOf): Pass {
  return {
    name: "denormal-mode",
    run(program, { mnemonics }) {
      const wishes = Array.from(mnemonics, (each) => (each.properties === UNKNOWN ? "kept" : subnormalsOf(each)));
      if (!wishes.includes("flushed") || wishes.includes("kept")) return program;
      return { ...mapFunctions(program, markFlushedOnUse), flushesSubnormals: true };
    },
  };
}

function markFlushedOnUse(fn: MirFunction): MirFunction {
  const floatUses = new FloatUses(fn);
  const flushedOnUse = new Set<Instruction>();
  for (const block of fn.blocks) {
    block.statements.forEach((statement, index) => {
      if (statement.kind !== "instruction" || !isFlushingArithmetic(statement.mnemonic)) return;
      if (floatUses.of(statement, { block, index })?.every(flushesItsOperand)) flushedOnUse.add(statement);
    });
  }
  return annotate(fn, { flushedOnUse });
}

function isFlushingArithmetic({ form, modifiers }: Mnemonic): boolean {
  return modifiers.ftz !== undefined && (ARITHMETIC.has(form) || EXTREMES.has(form));
}

/** The other roundings are emulated, by code that also reads the operand's bits. */
function flushesItsOperand({ use: { statement } }: FloatUse): boolean {
  if (statement.kind !== "instruction" || !isFlushingArithmetic(statement.mnemonic)) return false;
  const { type, round = "rn" } = statement.mnemonic.modifiers;
  return type === "f32" && round === "rn";
}
