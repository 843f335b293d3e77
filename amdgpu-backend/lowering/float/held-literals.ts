// A select between two literals needs one of them in a register, and before RDNA both. The maths functions choose their
// polynomials so, once for each element. With its machine CSE off, LLVM would move each literal in again every time.
import { f32, type Value } from "../../llvm/ir/values.js";
import type { Block } from "../../mir/cfg.js";
import type { FunctionContext } from "../function-context.js";
import type { InstructionContext } from "../instruction-context.js";
import { perFunction, variationOf } from "../per-function.js";

/** In lines of IR since its last use. For longer, a literal is not worth its register. */
const LONGEST_HOLD = 150;
/** Those of round numbers are zero. Such a literal may be an inline constant, or let LLVM fold what uses it. */
const LOW_BITS = 0xffffn;

interface Held {
  readonly block: Block;
  readonly value: Value;
  lastUse: number;
}

const heldBy = perFunction(() => new Map<bigint, Held>());

export function select(context: InstructionContext): Value {
  const { ir, fn, a, b, c, instruction } = context;
  const [first, second, condition] = instruction.sources;
  const isOfLiterals = first?.kind === "float" && second?.kind === "float" && a.type.bits === 32 && !fn.isGuarded;
  // The scalar unit chooses between literals at no cost to the vector unit.
  if (!isOfLiterals || !variationOf(fn).mayVary(condition)) return ir.select(c, a, b);
  return ir.select(c, hold(fn, a), fn.target.rdna ? b : hold(fn, b));
}

function hold(fn: FunctionContext, literal: Value): Value {
  const { ir, block } = fn;
  const bits = literal.constant ?? 0n;
  if (!(bits & LOW_BITS)) return literal;
  let held = heldBy(fn).get(bits);
  if (
    !held ||
    ir.length - held.lastUse > LONGEST_HOLD ||
    held.block.loop !== block.loop ||
    !held.block.dominates(block)
  )
    heldBy(fn).set(bits, (held = { block, value: ir.pinned(ir.bitcast(literal, f32)), lastUse: 0 }));
  held.lastUse = ir.length;
  return ir.bitcast(held.value, literal.type);
}
