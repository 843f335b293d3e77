// Which products run on WMMA, the matrix instruction of RDNA 3 and 4, which adds to a tile of 16 by 16 sums.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import matrix from "../../ptx-frontend/instructions/matrix.js";
import type { Target } from "../targets.js";

const WIDER_TYPES: Partial<Record<string, string>> = { s4: "s8", u4: "u8", e4m3: "f16", e5m2: "f16" };
const WMMA_TYPES = new Set(["f16", "bf16", "s8", "u8"]);
const PRODUCT_FORMS = new Set(matrix.mma);

export function hasWmma({ rdna }: Target): boolean {
  return rdna >= 3;
}

/** The type in which the hardware multiplies elements of `type`. It holds them all exactly. */
export function multipliedAs(type: string): string {
  return WIDER_TYPES[type] ?? type;
}

/** Whether it is an `mma` or `wmma.mma` that WMMA can do, on a chip that has it. */
export function fitsTiles({ form, modifiers }: Mnemonic): boolean {
  return PRODUCT_FORMS.has(form) && !modifiers.sparse && WMMA_TYPES.has(multipliedAs(modifiers.atype ?? "f16"));
}

/** The registers of `d = a * b + c`. */
export function sumsOf({ destinations, sources }: Instruction): { c: readonly Operand[]; d: readonly Operand[] } {
  return { c: elementsOf(sources[2]), d: elementsOf(destinations[0]) };
}
