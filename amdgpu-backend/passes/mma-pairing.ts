// Pairs `mma` instructions that have the same A. One fills half of the columns of a 16x16 tile, so two can share one,
// which is computed at the first. What computes or loads the second's B moves up before it.
//
//   ld.shared.b32 b1, [p];
//   mma {d0}, {a}, {b0}, {c0};  !paired(d={d1}, b={b1}, c={c1})
//   mma {d1}, {a}, {b1}, {c1};
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { findAccumulators } from "../analysis/carried-accumulators.js";
import { fitsTiles, type Product, productsOf } from "../analysis/matrix-products.js";
import type { Partner } from "../mir/annotations.js";
import { Loop, type Point } from "../mir/cfg.js";
import { countBefore, type DefUse } from "../mir/def-use.js";
import { annotate, buildFunction, type MirFunction } from "../mir/function.js";
import { Hoisting, isArithmetic } from "../mir/hoisting.js";
import { copiedOperand, isLiteral } from "../mir/operands.js";
import { mapFunctions } from "../mir/program.js";
import type { MirStatement, Operation } from "../mir/statements.js";
import { at } from "../../support/collections.js";
import type { MatrixUnit } from "../targets.js";
import type { Pass } from "./pass.js";

export const mmaPairing: Pass<MatrixUnit | undefined> = {
  name: "mma-pairing",
  settingFor: ({ matrixUnit }) => matrixUnit,
  run: (program, { mnemonics }, unit) =>
    unit && [...mnemonics].some((each) => fitsTiles(each, unit))
      ? mapFunctions(program, (fn) => (unit === "wmma" || fn.hasWideTiles ? pair(fn, unit) : fn))
      : program,
};

/** How many products may wait for a partner at once. It bounds the search. */
const MOST_WAITING = 64;

/** In instructions, such as a conversion, two scalings and a sum. */
const LONGEST_FOLD = 6;

const [A, B, C] = [0, 1, 2];

function pair(fn: MirFunction, unit: MatrixUnit): MirFunction {
  const { source, defUse, schedule, flushedOnUse, wholeWave, hasWideTiles } = fn;
  const loops = fn.nodes.filter((node) => node instanceof Loop);
  const carried = new Set(
    loops.flatMap((loop) => findAccumulators(loop, defUse, unit)).flatMap(({ products }) => products),
  );
  const pairs = new Map<Instruction, Instruction>();
  const newOrders = new Map<MirStatement, readonly Operation[]>();
  for (const block of fn.blocks) {
    const products = productsOf(block, unit);
    if (products.length === 0) continue;
    const hoisting = new Hoisting(block, defUse);
    const waiting: Product[] = [];
    for (const second of products) {
      // A loop carries the whole tile or none of it.
      const isAlike = ({ instruction }: Product): boolean =>
        carried.has(instruction) === carried.has(second.instruction);
      const first = waiting.find((each) => isAlike(each) && bringTogether(each, second, hoisting, defUse));
      if (first) {
        waiting.splice(waiting.indexOf(first), 1);
        pairs.set(first.instruction, second.instruction);
        if (!carried.has(second.instruction)) hoistWithUses(second, first.index + 1, hoisting, defUse);
      } else if (waiting.push(second) > MOST_WAITING) waiting.shift();
    }
    if (hoisting.hasMoved) newOrders.set(at(block.statements, 0), hoisting.statements);
  }
  const reordered = newOrders.size > 0 ? buildFunction(source, reorder(fn.statements, newOrders)) : fn;
  return annotate(reordered, {
    schedule,
    flushedOnUse,
    wholeWave,
    hasWideTiles,
    partners: partnersIn(reordered, pairs, unit),
  });
}

/** `newOrders` has the statements of some blocks, by the one that came first. */
function reorder(
  old: readonly MirStatement[],
  newOrders: ReadonlyMap<MirStatement, readonly Operation[]>,
): MirStatement[] {
  const statements: MirStatement[] = [];
  for (let next; (next = old[statements.length]);)
    for (const each of newOrders.get(next) ?? [next]) statements.push(each);
  return statements;
}

/** Whether they can be a pair, once the second's B has moved up. */
function bringTogether(first: Product, second: Product, hoisting: Hoisting, defUse: DefUse): boolean {
  if (second.instruction.mnemonic !== first.instruction.mnemonic) return false;
  const a = elementsOf(first.instruction.sources[A]);
  if (!holdersAt(first, second, A, defUse)?.every((operand, position) => operand === a[position])) return false;
  if (holdersAt(first, second, B, defUse)) return true;
  return hoisting.hoistOperands(elementsOf(second.instruction.sources[B]), second.index, first.index);
}

/** The second's sums are ready with the first's. Arithmetic that folds them into others then frees their registers. */
function hoistWithUses(second: Product, to: number, hoisting: Hoisting, defUse: DefUse): void {
  if (!hoisting.hoistStatement(second.index, to)) return;
  const { block } = second;
  const hoistNextUse = (value: Operand | undefined, index: number, steps: number): void => {
    if (value?.kind !== "register" || steps === 0) return;
    const uses = defUse.usesOf(value);
    const use = uses[countBefore(uses, { block, index: index + 1 })];
    if (use?.block !== block || use.statement.kind !== "instruction" || !isArithmetic(use.statement)) return;
    if (hoisting.hoistStatement(use.index, to)) hoistNextUse(use.statement.destinations[0], use.index, steps - 1);
  };
  for (const sum of elementsOf(second.instruction.destinations[0])) hoistNextUse(sum, second.index, LONGEST_FOLD);
}

/** A pair is given up if later moves have overwritten what held its B. */
function partnersIn(
  { blocks, defUse }: MirFunction,
  pairs: ReadonlyMap<Instruction, Instruction>,
  unit: MatrixUnit,
): Map<Instruction, Partner> {
  const products = new Map(
    blocks.flatMap((block) => productsOf(block, unit)).map((product) => [product.instruction, product]),
  );
  const partners = new Map<Instruction, Partner>();
  for (const [leader, instruction] of pairs) {
    const [first, second] = [products.get(leader), products.get(instruction)];
    const b = first && second && holdersAt(first, second, B, defUse);
    if (b) partners.set(leader, { instruction, b, c: holdersAt(first, second, C, defUse) });
  }
  return partners;
}

/** What holds one of the second's sources when the first runs. */
function holdersAt(first: Product, second: Product, source: number, defUse: DefUse): Operand[] | undefined {
  const held = elementsOf(second.instruction.sources[source]).map((each) =>
    holderAt(first.index, each, second, defUse),
  );
  return held.every((each) => each !== undefined) ? held : undefined;
}

/** What holds, just before statement `start` of the block, the value that `operand` has at a later point. */
function holderAt(start: number, operand: Operand | undefined, point: Point, defUse: DefUse): Operand | undefined {
  if (operand?.kind !== "register") return isLiteral(operand) ? operand : undefined;
  const definition = defUse.definitionInBlock(operand, point);
  if (!definition || definition.index < start) return operand;
  return holderAt(start, copiedOperand(definition.statement), definition, defUse);
}
