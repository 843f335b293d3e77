// NVIDIA's assembler fuses a mul into an add or sub where neither names a rounding. docs/floating-point.md has its rule.
import type { Instruction } from "../../ptx-frontend/index.js";
import { beforeScheduling, floatResults, type Result, type Use } from "../analysis/float-uses.js";
import type { StackSlot } from "../llvm/ir/function-text.js";
import type { Type, Value } from "../llvm/ir/values.js";
import type { FunctionContext } from "../lowering/function-context.js";
import type { InstructionContext } from "../lowering/instruction-context.js";
import { perFunction } from "../lowering/per-function.js";
import { irType } from "../lowering/value-types.js";

type Fusions = ReadonlyMap<Use["user"], Use & { readonly product: Instruction }>;

const fusions = perFunction(chooseFusions);
const factors = perFunction(() => new Map<Instruction, readonly Value[]>());
const factorCells = perFunction(() => new Map<Instruction, readonly StackSlot[]>());

/** The rule of `mul` offers its operands. LLVM deletes the product itself if the offer is taken. */
export function offerFactors({ fn, instruction }: InstructionContext, operands: readonly Value[]): void {
  if (instruction.mnemonic.modifiers.round) return;
  if (!beforeScheduling(fn)) factors(fn).set(instruction, operands);
  else operands.forEach((operand, index) => cellsOf(fn, instruction, operand.type)[index]?.set(operand));
}

/** In a scheduled kernel a lane may yield between a product and its sum, and either may be lowered first. */
function cellsOf(fn: FunctionContext, product: Instruction, type: Type): readonly StackSlot[] {
  const cells = factorCells(fn).get(product) ?? product.sources.map(() => fn.ir.stackSlot(type));
  factorCells(fn).set(product, cells);
  return cells;
}

/** None for a product of two constants, which is folded first. */
function factorsOf({ fn, type }: InstructionContext, product: Instruction): readonly Value[] {
  if (beforeScheduling(fn)) {
    const isFolded = product.sources.every(({ kind }) => kind !== "register");
    return isFolded ? [] : cellsOf(fn, product, irType(type)).map((stackSlot) => stackSlot.get());
  }
  const offered = factors(fn).get(product) ?? [];
  return offered.every(({ constant }) => constant !== undefined) ? [] : offered;
}

/** The operands of the fma that an `add` or `sub` becomes, if it does. */
export function contractedOperands(context: InstructionContext, negate: (value: Value) => Value): Value[] | undefined {
  const { fn, instruction, opcode, modifiers } = context;
  if (modifiers.round) return undefined;
  const fusion = fusions(fn).get(instruction);
  const [a, b] = fusion ? factorsOf(context, fusion.product) : [];
  if (!fusion || !a || !b) return undefined;
  const isSubtracted = (index: number): boolean => opcode === "sub" && index === 1;
  const other = 1 - fusion.index;
  const addend = context.value(other);
  return [
    fusion.negated === isSubtracted(fusion.index) ? a : negate(a),
    b,
    isSubtracted(other) ? negate(addend) : addend,
  ];
}

/** A product goes into all of its sums or none. Of two that meet, the less used wins, then the first operand. */
function chooseFusions(fn: FunctionContext): Fusions {
  const rank = ({ uses }: Result): number => (uses[0] ? uses[0].user.at + uses[0].index : 0);
  const candidates = [...floatResults(fn).values()].filter(isFusible);
  const chosen = new Map<Use["user"], Use & { product: Instruction }>();
  for (const { maker, uses } of candidates.sort((a, b) => a.uses.length - b.uses.length || rank(a) - rank(b))) {
    if (uses.some(({ user }) => chosen.has(user))) continue;
    for (const { user, index, negated } of uses) chosen.set(user, { user, index, negated, product: maker });
  }
  return chosen;
}

function isFusible({ maker, uses, escapes }: Result): boolean {
  const { opcode, modifiers } = maker.mnemonic;
  if (opcode !== "mul" || modifiers.round || modifiers.sat || escapes) return false;
  return uses.every(({ user }, position) => {
    if (user.kind !== "instruction" || user === uses[position - 1]?.user) return false;
    const { type, ftz, round, narrow } = user.mnemonic.modifiers;
    return (
      (user.mnemonic.opcode === "add" || user.mnemonic.opcode === "sub") &&
      type === modifiers.type &&
      ftz === modifiers.ftz &&
      !round &&
      !narrow
    );
  });
}
