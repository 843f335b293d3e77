// Which products run on a matrix unit: WMMA on RDNA 3 and 4, or MFMA on CDNA 3. Each adds to a tile of sums.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import matrix from "../../ptx-frontend/instructions/matrix.js";
import type { Block, Point } from "../mir/cfg.js";
import type { Operation } from "../mir/statements.js";
import type { MatrixUnit } from "../targets.js";

const WIDER_TYPES: Partial<Record<string, string>> = { s4: "s8", u4: "u8", e4m3: "f16", e5m2: "f16" };
const COMMON_TYPES = ["f16", "bf16", "e4m3", "e5m2", "s8", "s4", "u4"];
/** MFMA's bytes are signed. */
const FACTOR_TYPES = { wmma: new Set([...COMMON_TYPES, "u8"]), mfma: new Set(COMMON_TYPES) };
const PRODUCT_FORMS = new Set(matrix.mma);

/** The type in which the hardware multiplies elements of `type`. It holds them all exactly. */
export function multipliedAs(type: string): string {
  return WIDER_TYPES[type] ?? type;
}

export function isProduct({ form }: Mnemonic): boolean {
  return PRODUCT_FORMS.has(form) || matrix.mmaInQuadPairs.includes(form);
}

export const loadsFactor = ({ opcode }: Mnemonic): boolean => opcode === "ldmatrix";

/** Whether it is an `mma` or `wmma.mma` that the unit can do. */
export function fitsTiles({ form, modifiers }: Mnemonic, unit: MatrixUnit | undefined): boolean {
  if (!unit || !PRODUCT_FORMS.has(form) || modifiers.sparse) return false;
  const { atype = "f16", btype = "f16" } = modifiers;
  return FACTOR_TYPES[unit].has(atype) && FACTOR_TYPES[unit].has(btype);
}

/** The registers of `d = a * b + c`. */
export function sumsOf({ destinations, sources }: Instruction): { c: readonly Operand[]; d: readonly Operand[] } {
  return { c: elementsOf(sources[2]), d: elementsOf(destinations[0]) };
}

export interface Product extends Point {
  readonly instruction: Instruction;
}

/** A `wmma.mma` fills its tile alone. */
function fillsPartOfTile(statement: Operation, unit: MatrixUnit): statement is Instruction {
  if (statement.kind !== "instruction" || statement.guard) return false;
  return statement.mnemonic.opcode === "mma" && fitsTiles(statement.mnemonic, unit);
}

/** The unguarded `mma` of a block that the unit can do. */
export function productsOf(block: Block, unit: MatrixUnit): Product[] {
  const products: Product[] = [];
  block.statements.forEach((instruction, index) => {
    if (fillsPartOfTile(instruction, unit)) products.push({ instruction, block, index });
  });
  return products;
}
