// Which values are computed again where a crowded loop needs them, so that no register holds them throughout it. nvcc
// hoists all that it can out of a loop, such as an address for each row of a tile, and leaves this choice to ptxas.
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import type { Block, Loop, Point } from "../mir/cfg.js";
import type { MirFunction } from "../mir/function.js";
import { forEachRead } from "../mir/operands.js";
import { Variation } from "./variation.js";

/** How many vector cycles in each iteration are worth one register. */
const CYCLES_PER_REGISTER = 6;
/** Each takes about a cycle for each word of its result, but a product takes four. */
const CHEAP = /^((add|sub|min|max|shl|shr|and|or|xor|mov|cvt\.[su](32|64))\.[sub](32|64)|(mul|mad)\.lo\.[su]32)$/;
const PRODUCT_CYCLES = 4;

/** A cheap instruction that gives the same result wherever it dominates, since all its registers are written once. */
export interface Recipe {
  readonly instruction: Instruction;
  readonly block: Block;
  readonly result: Register;
  /** The sources that may differ between lanes. The others need no vector register. */
  readonly ingredients: readonly Register[];
}

/** Each comes after those of its ingredients. An ingredient that has none among them is held in a register. */
export function chooseRecipes(fn: MirFunction, loops: readonly Loop[]): Recipe[] {
  const recipes = recipesBefore(fn, loops);
  const named = new Set(recipes.flatMap(({ result, ingredients }) => [result, ...ingredients]));
  const isInLoop = ({ block }: Point): boolean => loops.some((loop) => loop.contains(block));
  const readInLoops = new Set([...named].filter((register) => fn.defUse.usesOf(register).some(isInLoop)));

  // An ingredient's cost is shared by the recipes that the loops need it for, unless they read it anyway.
  const sharers = new Map<Register, number>();
  const needed = neededOf(recipes, readInLoops);
  for (const { ingredients } of needed) for (const each of ingredients) sharers.set(each, (sharers.get(each) ?? 0) + 1);
  const costs = new Map<Register, number>();
  const shareOf = (each: Register): number =>
    readInLoops.has(each) ? 0 : (costs.get(each) ?? costOfHolding(each)) / (sharers.get(each) ?? 1);
  for (const { instruction, result, ingredients } of needed) {
    const own = instruction.mnemonic.modifiers.half ? PRODUCT_CYCLES : wordsOf(result);
    const cost = ingredients.reduce((sum, each) => sum + shareOf(each), own);
    if (cost < costOfHolding(result)) costs.set(result, cost);
  }
  return neededOf(
    needed.filter(({ result }) => costs.has(result)),
    readInLoops,
  );
}

const wordsOf = ({ type }: Register): number => type.bits / 32;
const costOfHolding = (register: Register): number => CYCLES_PER_REGISTER * wordsOf(register);

/** Those whose results are wanted, and those of their ingredients in turn. */
function neededOf(recipes: readonly Recipe[], wanted: ReadonlySet<Register>): Recipe[] {
  const ingredients = new Set<Register>();
  const needed = recipes.toReversed().filter((recipe) => {
    if (!ingredients.has(recipe.result) && !wanted.has(recipe.result)) return false;
    for (const each of recipe.ingredients) ingredients.add(each);
    return true;
  });
  return needed.reverse();
}

function recipesBefore({ blocks, defUse, regrouped }: MirFunction, loops: readonly Loop[]): Recipe[] {
  const variation = new Variation(defUse);
  const isFixed = (operand: Operand, point: Point): boolean =>
    operand.kind === "register"
      ? defUse.isFixedAt(operand, point)
      : operand.kind === "integer" || operand.kind === "symbol";
  const recipes: Recipe[] = [];
  for (const block of blocks) {
    if (!loops.some((loop) => block.dominates(loop.header) && !loop.contains(block))) continue;
    block.statements.forEach((instruction, index) => {
      if (instruction.kind !== "instruction" || instruction.guard || !CHEAP.test(instruction.mnemonic.text)) return;
      const [result] = instruction.destinations;
      if (result?.kind !== "register" || !defUse.isWrittenOnce(result) || !variation.mayVary(result)) return;
      if (regrouped?.has(instruction) || !instruction.sources.every((each) => isFixed(each, { block, index }))) return;
      const ingredients: Register[] = [];
      forEachRead(instruction, (each) => variation.mayVary(each) && ingredients.push(each));
      recipes.push({ instruction, block, result, ingredients });
    });
  }
  return recipes;
}
