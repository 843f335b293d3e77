// An mma fills half of a tile's columns. Kernels use each A with several B, so two of them can often share one WMMA.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand, Statement } from "../../ptx-frontend/index.js";
import { forEachRegister } from "../../ptx-frontend/mentions.js";
import { asCopy } from "../analysis/matrix-products.js";

/** How many statements ahead a partner may be. Its sums hold registers all that way. */
const REACH = 64;

export interface Partner {
  readonly instruction: Instruction;
  /** What holds its operands when the first of the pair runs. C may not be ready by then. */
  readonly b: readonly Operand[];
  readonly c: readonly Operand[] | undefined;
}

/** For the first of each pair in a block, the second. Only products of the same `kind` pair, and none without one. */
export function findPairs(
  statements: readonly Statement[],
  kindOf: (instruction: Instruction) => unknown,
): Map<Instruction, Partner> {
  const pairs = new Map<Instruction, Partner>();
  const taken = new Set<Instruction>();
  statements.forEach((first, index) => {
    if (first.kind !== "instruction" || first.mnemonic.opcode !== "mma" || first.guard || taken.has(first)) return;
    const kind = kindOf(first);
    const fits = (other: Instruction): boolean =>
      other.mnemonic === first.mnemonic && !other.guard && !taken.has(other) && kindOf(other) === kind;
    const partner =
      kind === undefined ? undefined : findPartner(first, statements.slice(index + 1, index + REACH), fits);
    if (!partner) return;
    pairs.set(first, partner);
    taken.add(partner.instruction);
  });
  return pairs;
}

function findPartner(
  first: Instruction,
  later: readonly Statement[],
  fits: (other: Instruction) => boolean,
): Partner | undefined {
  /** For each register written since, what held its new value before. */
  const changed = new Map<Operand, Operand | undefined>();
  const lose = (register: Operand): unknown => changed.set(register, undefined);
  for (const destination of first.destinations) forEachRegister(destination, lose);
  const earlier = (operand: Operand): Operand | undefined => (changed.has(operand) ? changed.get(operand) : operand);
  const allEarlier = (vector: Operand | undefined): Operand[] | undefined => {
    const found = elementsOf(vector).map((each) =>
      /^(?:register|integer|float)$/.test(each.kind) ? earlier(each) : undefined,
    );
    return found.every((each) => each !== undefined) ? found : undefined;
  };
  const a = elementsOf(first.sources[0]);
  for (const statement of later) {
    if (statement.kind !== "instruction") return undefined;
    if (fits(statement) && allEarlier(statement.sources[0])?.every((each, index) => each === a[index])) {
      const b = allEarlier(statement.sources[1]);
      if (b) return { instruction: statement, b, c: allEarlier(statement.sources[2]) };
    }
    const copy = asCopy(statement);
    if (copy) changed.set(copy[0], earlier(copy[1]));
    else for (const destination of statement.destinations) forEachRegister(destination, lose);
  }
  return undefined;
}
