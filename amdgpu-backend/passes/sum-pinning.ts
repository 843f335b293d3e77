// Finishes the sums of many loaded values group by group, in the block that loads them. LLVM sinks arithmetic towards
// its use, but not loads, so each loaded value would hold a register beside its sum's until then. And where a block's
// loads do not all fit the registers, its scheduler gives up, and waits for each in turn.
//
//   ld.global.f32 a, [p];  add.f32 s, s, a;
//   ld.global.f32 b, [q];  add.f32 t, t, b;  !pins(s, t)
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import { ARITHMETIC } from "../analysis/float-uses.js";
import type { Block, Point } from "../mir/cfg.js";
import { countBefore, type DefUse } from "../mir/def-use.js";
import { annotate, type MirFunction } from "../mir/function.js";
import { isGlobalLoad } from "../mir/hoisting.js";
import { mapFunctions } from "../mir/program.js";
import type { Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

/** The sums after a block's last group are left to LLVM. */
const GROUP = 32;

export const sumPinning: Pass = { name: "sum-pinning", run: (program) => mapFunctions(program, pin) };

const isLoad = (statement: Operation | undefined): boolean =>
  statement?.kind === "instruction" && isGlobalLoad(statement);

function pin(fn: MirFunction): MirFunction {
  const pins = new Map<Instruction, Register[]>();
  for (const block of fn.blocks) {
    if (block.statements.length <= GROUP || block.statements.filter(isLoad).length < GROUP / 4) continue;
    const sums = sumsLeaving(block, fn.defUse);
    for (let end = GROUP; end <= sums.length; end += GROUP) {
      const results = sums.slice(end - GROUP, end).map(({ destinations }) => destinations[0] as Register);
      pins.set(at(sums, end - 1), results);
    }
  }
  return annotate(fn, { pins });
}

/** Those that take a value which the block has loaded, and whose results only later blocks read. */
function sumsLeaving(block: Block, defUse: DefUse): Instruction[] {
  const isLoaded = (source: Operand, point: Point): boolean =>
    source.kind === "register" && isLoad(defUse.definitionInBlock(source, point)?.statement);
  return block.statements.filter((statement, index): statement is Instruction => {
    if (statement.kind !== "instruction" || statement.guard || !ARITHMETIC.has(statement.mnemonic.form)) return false;
    const [result] = statement.destinations;
    if (result?.kind !== "register" || result.type.bits < 32) return false;
    if (!statement.sources.some((source) => isLoaded(source, { block, index }))) return false;
    const uses = defUse.usesOf(result);
    return uses[countBefore(uses, { block, index: index + 1 })]?.block !== block;
  });
}
