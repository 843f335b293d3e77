// Which products run on a matrix unit: WMMA on RDNA 3 and 4, or MFMA on CDNA 3. Each adds to a tile of sums.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import matrix from "../../ptx-frontend/instructions/matrix.js";
import type { MatrixUnit } from "../targets.js";

const WIDER_TYPES: Partial<Record<string, string>> = { s4: "s8", u4: "u8", e4m3: "f16", e5m2: "f16" };
/** MFMA's bytes are signed. */
const FACTOR_TYPES = { wmma: /^(b?f16|e4m3|e5m2|[su][48])$/, mfma: /^(b?f16|e4m3|e5m2|s8|[su]4)$/ };
const PRODUCT_FORMS = new Set(matrix.mma);

/** The type in which the hardware multiplies elements of `type`. It holds them all exactly. */
export function multipliedAs(type: string): string {
  return WIDER_TYPES[type] ?? type;
}

export function isProduct({ form }: Mnemonic): boolean {
  return PRODUCT_FORMS.has(form) || matrix.mmaInQuadPairs.includes(form);
}

/** Whether it is an `mma` or `wmma.mma` that the unit can do. */
export function fitsTiles({ form, modifiers }: Mnemonic, unit: MatrixUnit | undefined): boolean {
  if (!unit || !PRODUCT_FORMS.has(form) || modifiers.sparse) return false;
  return [modifiers.atype, modifiers.btype].every((type = "f16") => FACTOR_TYPES[unit].test(type));
}

/** The registers of `d = a * b + c`. */
export function sumsOf({ destinations, sources }: Instruction): { c: readonly Operand[]; d: readonly Operand[] } {
  return { c: elementsOf(sources[2]), d: elementsOf(destinations[0]) };
}
