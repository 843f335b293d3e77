// LLVM 22 folds 0 - x into what uses it as -x, which is the wrong zero where x is 0. So a result that it may see that way
// is hidden.
import type { Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";

/** `result` is the sum or difference of `a` and `b`. Either may be a negation. */
export function keepingZeroOfSum(context: InstructionContext, result: Value, a: Value, b: Value): Value {
  const mayBeHit = a.constant === 0n || b.constant === 0n || (context.opcode === "sub" && isUncertain(context));
  return mayBeHit ? context.ir.opaque(result) : result;
}

/** `result` is a * b + c. */
export function keepingZeroOfFused({ ir }: InstructionContext, result: Value, a: Value, b: Value, c: Value): Value {
  return c.constant === 0n && (a.constant ?? b.constant) !== undefined ? ir.opaque(result) : result;
}

/** LLVM may find that a register which is written several times holds a zero here. */
function isUncertain({ fn, instruction }: InstructionContext): boolean {
  const [first] = instruction.sources;
  const { defUse } = fn.mir;
  if (first?.kind !== "register" || defUse.isWrittenOnce(first)) return false;
  return defUse.certainDefinition(first, fn) === undefined;
}
