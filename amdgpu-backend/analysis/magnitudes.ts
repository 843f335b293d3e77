// How large a signed word can be. LLVM works that out too, but not through dot products, matrix products or moves
// between lanes, and those make the factors of quantised kernels.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import { parseShape } from "../../ptx-frontend/matrix-shapes.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import type { Point } from "../mir/cfg.js";
import type { DefUse, Definition } from "../mir/def-use.js";

/** How many instructions one search looks at. */
const MOST_STEPS = 100;
const BYTE_BY_BYTE = 255 * 255;

export class Magnitudes {
  /** Whether the searches so far have met a dot product or a matrix product. */
  hasProducts = false;
  private steps = 0;

  constructor(private readonly defUse: DefUse) {}

  /** A bound on its absolute value, which may be infinite. */
  of(operand: Operand | undefined, point: Point): number {
    if (operand?.kind === "integer") return Math.abs(wordOf(operand));
    if (operand?.kind !== "register" || operand.type.bits !== 32 || this.steps++ >= MOST_STEPS) return Infinity;
    const definition = this.defUse.certainDefinition(operand, point);
    return definition?.statement.kind === "instruction" ? this.ofResult(definition.statement, definition) : Infinity;
  }

  private ofResult({ mnemonic, destinations, sources }: Instruction, definition: Definition): number {
    const { opcode, modifiers, properties } = mnemonic;
    const [a, b, c] = sources;
    if (properties.isCopy) return this.of(a, definition);
    switch (opcode) {
      case "tile":
        return Math.max(this.of(a, definition), this.of(b, definition));
      case "dp4a":
        return this.withProducts(4, c, definition);
      case "mma": {
        const place = elementsOf(destinations[0]).findLastIndex((each) => each === definition.location);
        const { k } = parseShape(modifiers.shape);
        return modifiers.dtype === "s32" ? this.withProducts(k, elementsOf(c)[place], definition) : Infinity;
      }
      case "and":
        return b?.kind === "integer" && wordOf(b) >= 0 ? wordOf(b) : Infinity;
      case "shr":
        return b?.kind === "integer" && wordOf(b) > 0 ? 2 ** Math.max(0, 32 - wordOf(b)) : Infinity;
      case "cvt":
        return /^[su]32$/.test(modifiers.to ?? "") ? widened(modifiers.type) : Infinity;
      case "ld":
        return widened(modifiers.type);
      default:
        return Infinity;
    }
  }

  private withProducts(count: number, addend: Operand | undefined, point: Point): number {
    this.hasProducts = true;
    return count * BYTE_BY_BYTE + this.of(addend, point);
  }
}

function wordOf({ value }: { readonly value: bigint }): number {
  return Number(BigInt.asIntN(32, value));
}

function widened(name: string | undefined): number {
  const { kind, bits } = typeNamed(name);
  return kind === "signed" || kind === "unsigned" ? 2 ** bits : Infinity;
}
