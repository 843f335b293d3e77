// Where a 32-bit division's reciprocal is computed, so that divisions by one value share it. Those that are computed in
// place, LLVM merges and moves out of loops.
import type { Register } from "../../../ptx-frontend/index.js";
import { Variation } from "../../analysis/variation.js";
import { i32, type Value } from "../../llvm/ir/values.js";
import type { Block } from "../../mir/cfg.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction } from "../per-function.js";
import { divisorOf, reciprocalOf, uniformReciprocalOf } from "./word-division.js";

interface Computed {
  readonly block: Block;
  readonly signed: boolean;
  readonly reciprocal: Value;
}

const variationOf = perFunction((fn) => new Variation(fn.mir.defUse));
/** By the divisor, the last that has been computed with a branch. */
const computedOf = perFunction(() => new Map<Value, Computed>());

/** `divisor` is what `divisorOf` makes of the instruction's own. */
export function sharedReciprocal(context: InstructionContext, divisor: Value): Value {
  return (
    ofWholeDivisor(context) ?? ofUniformDivisor(context, divisor) ?? reciprocalOf(context.ir, divisor, context.signed)
  );
}

/**
 * nvcc makes each 64-bit division a choice between that and one of the low words, so none dominates the next. To be
 * shared, a low word's reciprocal is computed with the whole divisor. LLVM sinks it as far as its uses allow.
 */
function ofWholeDivisor(context: InstructionContext): Value | undefined {
  const { ir, fn, signed } = context;
  const whole = wholeDivisor(context);
  const write = whole && fn.registers.certainWrite(whole, fn.block);
  if (!write) return undefined;
  return ir.insertAt(write.bookmark, () => reciprocalOf(ir, divisorOf(ir, fn.fit(write.value, i32), signed), signed));
}

/** The 64-bit register whose low word the divisor is, if that has one value throughout. */
function wholeDivisor(context: InstructionContext): Register | undefined {
  const { defUse } = context.fn.mir;
  const divisor = context.operand(1);
  const cut = divisor.kind === "register" ? defUse.certainDefinition(divisor, context.fn) : undefined;
  if (cut?.statement.kind !== "instruction" || cut.statement.mnemonic.text !== "cvt.u32.u64") return undefined;
  const [whole] = cut.statement.sources;
  return whole?.kind === "register" && defUse.isWrittenOnce(whole) && defUse.certainDefinition(whole, cut)
    ? whole
    : undefined;
}

/** LLVM neither moves nor merges a branch, so this one stays out of loops. To LLVM, a callee's arguments all vary. */
function ofUniformDivisor(context: InstructionContext, divisor: Value): Value | undefined {
  const { ir, fn, signed } = context;
  const { block } = fn;
  const register = context.operand(1);
  if (register.kind !== "register" || !fn.source.isKernel) return undefined;
  const written = fn.registers.certainWrite(register, block)?.value;
  if (!written) return undefined;
  const known = computedOf(fn).get(written);
  if (known?.signed === signed && known.block.dominates(block)) return known.reciprocal;
  if (block.loop || fn.isGuarded || variationOf(fn).mayVary(register)) return undefined;
  const reciprocal = uniformReciprocalOf(ir, divisor, signed);
  computedOf(fn).set(written, { block, signed, reciprocal });
  return reciprocal;
}
