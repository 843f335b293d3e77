import type { CallGraph } from "../../analysis/call-graph.js";
import { EXTREMES } from "../../analysis/float-uses.js";
import type { Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { copySign, encoding, extreme, fabs, isNan, signBit } from "./operations.js";
import { flushOperand, flushResult } from "./subnormals.js";

/**
 * In IEEE mode, a signalling NaN wins a minimum or maximum, so each operand would first have to be made quiet. Outside it
 * they are PTX's own. Other kernels stay in that mode, where arithmetic makes such a NaN quiet as NVIDIA's does.
 */
export function leavesIeeeMode({ mnemonics }: CallGraph): boolean {
  return [...mnemonics].some(({ form }) => EXTREMES.has(form));
}

/** `min` or `max` of native floats, with all of the instruction's modifiers. */
export function floatExtreme(context: InstructionContext, operands: readonly Value[]): Value {
  const { ir, fn, opcode, modifiers } = context;
  const chosen = operands
    .map((operand) => flushOperand(context, modifiers.abs ? fabs(ir, operand) : operand))
    .reduce((a, b) => {
      const number = extreme(ir, opcode === "min" ? "min" : "max", a, b);
      return modifiers.NaN ? ir.select(ir.fcmp("uno", a, b), signBit(a.type) - 1n, number) : number;
    });
  // A flush between two of them would keep LLVM from making them one instruction.
  const isSeen = fn.flushesSubnormals && !fn.mir.flushedOnUse?.has(context.instruction);
  const result = isSeen ? flushResult(context, chosen) : chosen;
  if (!modifiers.xorsign) return result;
  const sign = operands.map((operand) => encoding(ir, operand)).reduce((a, b) => ir.xor(a, b));
  return ir.select(isNan(ir, result), signBit(result.type) - 1n, copySign(ir, result, ir.bitcast(sign, result.type)));
}
