import type { Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { copySign, encoding, extreme, fabs, isNan, signBit } from "./operations.js";
import { flushOperand, flushResult } from "./subnormals.js";

/** `min` or `max` of native floats, with all of the instruction's modifiers. */
export function floatExtreme(context: InstructionContext, operands: readonly Value[]): Value {
  const { ir, opcode, modifiers } = context;
  // Before RDNA 4, LLVM 22 merges a chain into v_min3 and forgets that a signalling NaN must first be made quiet.
  const quiet = (value: Value): Value =>
    context.fn.target.rdna < 4 ? ir.intrinsic(value.type, "canonicalize", value) : value;
  const chosen = operands
    .map((operand) => quiet(flushOperand(context, modifiers.abs ? fabs(ir, operand) : operand)))
    .reduce((a, b) => {
      const number = extreme(ir, opcode === "min" ? "min" : "max", a, b);
      return modifiers.NaN ? ir.select(ir.fcmp("uno", a, b), signBit(a.type) - 1n, number) : number;
    });
  const result = context.fn.flushesSubnormals ? flushResult(context, chosen) : chosen;
  if (!modifiers.xorsign) return result;
  const sign = operands.map((operand) => encoding(ir, operand)).reduce((a, b) => ir.xor(a, b));
  return ir.select(isNan(ir, result), signBit(result.type) - 1n, copySign(ir, result, ir.bitcast(sign, result.type)));
}
