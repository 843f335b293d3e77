// Shared addresses that lie a fixed distance apart get one base, so that what is done with it is done once.
import type { Operand } from "../../../ptx-frontend/index.js";
import { AffineWords, keyOfTerms } from "../../analysis/affine-words.js";
import { i32, type Value } from "../../llvm/ir/values.js";
import type { Block } from "../../mir/cfg.js";
import type { FunctionContext } from "../function-context.js";
import { perFunction } from "../per-function.js";

export interface BasedAddress {
  readonly base: Value;
  readonly offset: bigint;
}

const affineWords = perFunction(({ mir }) => new AffineWords(mir.defUse));
/** By their terms. */
const bases = perFunction(() => new Map<string, { readonly base: Value; readonly block: Block }>());

/**
 * The address that an operand has at this statement, or at a later one of its block. Undefined if it is in no register
 * of 32 bits or more, or if it cannot be known yet.
 */
export function basedAddress(fn: FunctionContext, operand: Operand, index = fn.index): BasedAddress | undefined {
  if (operand.kind !== "address" || operand.base?.kind !== "register" || operand.base.type.bits < 32) return undefined;
  const { ir, block, mir } = fn;
  const affine = affineWords(fn).of(operand.base, { block, index });
  const [key, offset] = [keyOfTerms(affine), BigInt(affine.constant) + operand.offset];
  const known = bases(fn).get(key);
  if (known?.block.dominates(block)) return { base: known.base, offset };
  if ((mir.defUse.definitionInBlock(operand.base, { block, index })?.index ?? -1) >= fn.index) return undefined;
  // The low half of a generic address is the offset in shared memory.
  const base = ir.sub(fn.read(operand.base, i32), affine.constant);
  if (!fn.isGuarded) bases(fn).set(key, { base, block });
  return { base, offset };
}
