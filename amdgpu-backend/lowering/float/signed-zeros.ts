// LLVM 22 folds 0 - x into what uses it as -x, which is the wrong zero where x is 0. So a sum that it may see that way has
// its zero hidden, or else its result.
import type { Value } from "../../llvm/ir/values.js";
import { copiedOperand, isZeroConstant } from "../../mir/operands.js";
import type { InstructionContext } from "../instruction-context.js";

/** A register that is copied from more places than this may be a zero. */
const MOST_ORIGINS = 16;

/** `add` makes the sum or difference. Either term may be a negation. */
export function sumKeepingZero(
  context: InstructionContext,
  a: Value,
  b: Value,
  add: (a: Value, b: Value) => Value,
): Value {
  const { ir, opcode } = context;
  const hidden = (term: Value, other: Value): Value =>
    term.constant === 0n && other.constant === undefined ? ir.opaqueZero(term.type) : term;
  const result = add(hidden(a, b), hidden(b, a));
  return opcode === "sub" && a.constant === undefined && mayBeFoundZero(context) ? ir.opaque(result) : result;
}

/** The `c` for a * b + c, where a constant factor may be -1. */
export function addendKeepingZero({ ir }: InstructionContext, a: Value, b: Value, c: Value): Value {
  return c.constant === 0n && (a.constant === undefined) !== (b.constant === undefined) ? ir.opaqueZero(c.type) : c;
}

/** Where a register is written several times, LLVM may find that only a zero reaches the first source. */
function mayBeFoundZero({ fn, instruction }: InstructionContext): boolean {
  const { defUse } = fn.mir;
  const origins = new Set([instruction.sources[0]]);
  for (const origin of origins) {
    if (origins.size > MOST_ORIGINS) return true;
    if (origin?.kind === "register")
      for (const { statement } of defUse.definitionsOf(origin)) origins.add(copiedOperand(statement));
    else if (isZeroConstant(origin)) return true;
  }
  return false;
}
