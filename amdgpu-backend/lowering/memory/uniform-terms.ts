// Gathers the terms of a 64-bit address that all lanes seem to share, so that the scalar unit adds them up. On RDNA, each
// term that is added to a lane's own value takes two vector instructions.
//
//   (column + row) * 4 + table   becomes   column * 4 + (row * 4 + table)
import type { Value } from "../../llvm/ir/values.js";
import type { Loop } from "../../mir/cfg.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction, variationOf } from "../per-function.js";
import { addAddresses } from "./address-sums.js";

interface Parts {
  readonly varying: Value;
  readonly uniform: Value;
  /** Where their sum stands. */
  readonly loop: Loop | undefined;
}

/** By their sum. */
const partsOf = perFunction(() => new Map<Value, Parts>());

/** `add` of 64 bits, whose sources are `a` and `b`. */
export function addUniformLast(context: InstructionContext, a: Value, b: Value): Value {
  const { fn, ir } = context;
  const [first, second] = [context.operand(0), context.operand(1)];
  if (first.kind !== "register" || second.kind !== "register") return addAddresses(ir, a, b);
  const firstVaries = variationOf(fn).mayVary(first);
  if (firstVaries === variationOf(fn).mayVary(second)) return addAddresses(ir, a, b);
  const [varying, uniform] = firstVaries ? [a, b] : [b, a];
  const parts = takeApart(context, firstVaries ? 0 : 1, varying);
  return parts ? join(fn, parts.varying, addAddresses(ir, parts.uniform, uniform)) : join(fn, varying, uniform);
}

/** `shl` by a constant, if its source is such a sum. */
export function shiftTerms(context: InstructionContext, a: Value, { constant: amount }: Value): Value | undefined {
  const { fn, ir } = context;
  const parts = a.type.bits === 64 ? takeApart(context, 0, a) : undefined;
  if (!parts || amount === undefined || amount >= 64n) return undefined;
  // LLVM would make one shift of the two again.
  return join(fn, ir.shl(parts.varying, amount), ir.shielded(ir.shl(parts.uniform, amount)));
}

function join(fn: FunctionContext, varying: Value, uniform: Value): Value {
  const sum = addAddresses(fn.ir, varying, uniform);
  partsOf(fn).set(sum, { varying, uniform, loop: fn.block.loop });
  return sum;
}

/** Only where that leaves the sum itself unused, and moves no work into a loop. */
function takeApart(context: InstructionContext, source: number, sum: Value): Parts | undefined {
  const { block, mir } = context.fn;
  const [parts, register] = [partsOf(context.fn).get(sum), context.operand(source)];
  if (!parts || parts.loop !== block.loop || register.kind !== "register") return undefined;
  return mir.defUse.usesOf(register).length === 1 ? parts : undefined;
}
