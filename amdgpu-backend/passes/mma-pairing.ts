// Pairs `mma` instructions that have the same A. One fills half of a WMMA tile's columns, so two can share one WMMA,
// which runs at the first.
//
//   mma {d0}, {a}, {b0}, {c0};  !paired(d={d1}, b={b1}, c={c1})
//   mma {d1}, {a}, {b1}, {c1};
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { findAccumulators } from "../analysis/carried-accumulators.js";
import { fitsTiles, hasWmma } from "../analysis/matrix-products.js";
import type { Partner } from "../mir/annotations.js";
import { type Block, Loop, type Point } from "../mir/cfg.js";
import type { DefUse } from "../mir/def-use.js";
import type { MirFunction } from "../mir/function.js";
import { copiedOperand } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { Operation } from "../mir/statements.js";
import type { Pass } from "./pass.js";

export const mmaPairing: Pass<boolean> = {
  name: "mma-pairing",
  settingFor: hasWmma,
  run: (program, { mnemonics }, wmma) =>
    wmma && [...mnemonics].some(fitsTiles) ? mapFunctions(program, pair) : program,
};

/** How many statements ahead a partner may be. Its sums hold registers all that way. */
const REACH = 64;

function pair(fn: MirFunction): MirFunction {
  const loops = fn.nodes.filter((node) => node instanceof Loop);
  const carried = new Set(
    loops.flatMap((loop) => findAccumulators(loop, fn.defUse)).flatMap(({ products }) => products),
  );
  const partners = new Map<Instruction, Partner>();
  const seconds = new Set<Instruction>();
  for (const block of fn.blocks) {
    block.statements.forEach((first, index) => {
      if (!mayPair(first) || seconds.has(first)) return;
      // A loop carries the whole tile or none of it.
      const suits = (other: Instruction): boolean =>
        other.mnemonic === first.mnemonic &&
        !other.guard &&
        !seconds.has(other) &&
        carried.has(other) === carried.has(first);
      const partner = findPartner(first, block, index, suits, fn.defUse);
      if (!partner) return;
      partners.set(first, partner);
      seconds.add(partner.instruction);
    });
  }
  return { ...fn, partners };
}

/** A `wmma.mma` fills its tile alone. */
function mayPair(statement: Operation): statement is Instruction {
  if (statement.kind !== "instruction" || statement.guard) return false;
  return statement.mnemonic.opcode === "mma" && fitsTiles(statement.mnemonic);
}

function findPartner(
  first: Instruction,
  block: Block,
  start: number,
  suits: (other: Instruction) => boolean,
  defUse: DefUse,
): Partner | undefined {
  const a = elementsOf(first.sources[0]);
  for (let index = start + 1; index < start + REACH; index++) {
    const instruction = block.statements.at(index);
    if (instruction?.kind !== "instruction") return undefined;
    if (!suits(instruction)) continue;
    const [ownA, b, c] = instruction.sources.map((vector) => {
      const held = elementsOf(vector).map((operand) => holderAt(start, operand, { block, index }, defUse));
      return held.every((each) => each !== undefined) ? held : undefined;
    });
    if (b && ownA?.every((operand, position) => operand === a[position])) return { instruction, b, c };
  }
  return undefined;
}

/** What holds, just before statement `start` of the block, the value that `operand` has at a later point. */
function holderAt(start: number, operand: Operand | undefined, point: Point, defUse: DefUse): Operand | undefined {
  if (operand?.kind !== "register")
    return operand?.kind === "integer" || operand?.kind === "float" ? operand : undefined;
  const definition = defUse.definitionInBlock(operand, point);
  if (!definition || definition.index < start) return operand;
  return holderAt(start, copiedOperand(definition.statement), definition, defUse);
}
