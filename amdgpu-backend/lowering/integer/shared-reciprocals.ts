// Where a 32-bit division's reciprocal is computed, so that divisions by one value share it. Those that are computed in
// place, LLVM merges and moves out of loops.
import type { Register } from "../../../ptx-frontend/index.js";
import { i32, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { reuse } from "../reuse.js";
import { variationOf } from "../per-function.js";
import { divisorOf, reciprocalOf, uniformReciprocalOf } from "./word-division.js";

/** `divisor` is what `divisorOf` makes of the instruction's own. */
export function sharedReciprocal(context: InstructionContext, divisor: Value): Value {
  return (
    ofWholeDivisor(context) ?? ofCertainDivisor(context, divisor) ?? reciprocalOf(context.ir, divisor, context.signed)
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
  return whole?.kind === "register" && defUse.isFixedAt(whole, cut) ? whole : undefined;
}

/**
 * A uniform divisor's reciprocal has a branch, which LLVM neither moves nor merges. So we share it ourselves, and keep the
 * branch out of loops. To LLVM, a callee's arguments all vary.
 */
function ofCertainDivisor(context: InstructionContext, divisor: Value): Value | undefined {
  const { ir, fn, signed } = context;
  const { block } = fn;
  const register = context.operand(1);
  if (register.kind !== "register" || !fn.source.isKernel) return undefined;
  const written = fn.registers.certainWrite(register, block)?.value;
  if (!written) return undefined;
  const compute = (): Value[] => {
    const mayBranch = !block.loop && !fn.isGuarded && !variationOf(fn).mayVary(register);
    return [(mayBranch ? uniformReciprocalOf : reciprocalOf)(ir, divisor, signed)];
  };
  return reuse(fn, signed ? "signed reciprocal" : "reciprocal", [written], compute)[0];
}
