// Chooses between two sets of constants by selects, where a short `if` overwrites one set with the other. That is how LLVM
// leaves a maths function's choice of a polynomial. A wave whose lanes disagree would move both sets into registers.
//
//   mov.b32 a, 1;  @p bra JOIN;  mov.b32 a, 2;  JOIN:    ->    selp.b32 a, 1, 2, p;  @p bra JOIN;  JOIN:
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { newInstruction } from "../mir/builder.js";
import { endOf, type Point } from "../mir/cfg.js";
import { countBefore, type DefUse } from "../mir/def-use.js";
import { type MirFunction, withReplacements } from "../mir/function.js";
import { type If, ifAfter } from "../mir/ifs.js";
import { copiedOperand, destinationsOf, isLiteral } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const constantSelection: Pass = {
  name: "constant-selection",
  run: (program) => mapFunctions(program, selectConstants),
};

/** LLVM makes selects of fewer itself. */
const FEWEST = 3;

function selectConstants(fn: MirFunction): MirFunction {
  const replacements = new Map<MirStatement, readonly MirStatement[]>();
  for (const block of fn.blocks) {
    const skipped = ifAfter(block);
    if (!skipped) continue;
    const { statements } = skipped.body;
    // An `if` that does more may be a rare path, which costs nothing while it is skipped.
    const needed = Math.max(FEWEST, statements.length - 2);
    if (statements.filter(constantOf).length < needed) continue;
    const selects = statements.map((move, index) => selectFor(move, index, skipped, fn.defUse));
    const made = selects.filter((select) => select !== undefined);
    if (made.length < needed) continue;
    const branch = block.statements.at(-1) as Operation;
    replacements.set(branch, [...made, branch]);
    for (const move of statements.filter((_, index) => selects[index])) replacements.set(move, []);
  }
  return withReplacements(fn, replacements);
}

function selectFor(move: Operation, index: number, skipped: If, defUse: DefUse): Instruction | undefined {
  const [register] = destinationsOf(move);
  const inside = constantOf(move);
  if (!inside || register?.kind !== "register" || ![16, 32, 64].includes(register.type.bits)) return undefined;
  const [start, here] = [0, index].map((at) => ({ block: skipped.body, index: at })) as [Point, Point];
  const isUntouched = (mentions: readonly Point[]): boolean =>
    countBefore(mentions, start) === countBefore(mentions, here);
  if (!isUntouched(defUse.usesOf(register)) || !isUntouched(defUse.definitionsOf(register))) return undefined;
  const earlier = defUse.definitionInBlock(register, endOf(skipped.head))?.statement;
  const outside = earlier && constantOf(earlier);
  if (!outside || typeOf(earlier) !== typeOf(move)) return undefined;
  return newInstruction(move, `selp.${typeOf(move)}`, [register, outside, inside, skipped.condition]);
}

function constantOf(statement: Operation): Operand | undefined {
  const source = copiedOperand(statement);
  return isLiteral(source) ? source : undefined;
}

/** It says what a constant's text means. */
const typeOf = (move: Operation): string | undefined => (move as Instruction).mnemonic.modifiers.type;
