import type { Value } from "../llvm/ir/values.js";
import type { Site } from "../lowering/site.js";
import { copySign, encoding, extreme, fabs, isNan, signBit } from "./floats.js";
import { flushOperand, flushResult } from "./subnormals.js";

/** `min` or `max` of native floats, with all of the instruction's modifiers. */
export function floatExtreme(site: Site, operands: readonly Value[]): Value {
  const { ir, opcode, modifiers } = site;
  // Before RDNA 4, LLVM 22 merges a chain into v_min3 and forgets that a signalling NaN must first be made quiet.
  const quiet = (value: Value): Value =>
    site.frame.target.rdna < 4 ? ir.intrinsic(value.type, "canonicalize", value) : value;
  const chosen = operands
    .map((operand) => quiet(flushOperand(site, modifiers.abs ? fabs(ir, operand) : operand)))
    .reduce((a, b) => {
      const number = extreme(ir, opcode === "min" ? "min" : "max", a, b);
      return modifiers.NaN ? ir.select(ir.fcmp("uno", a, b), signBit(a.type) - 1n, number) : number;
    });
  const result = site.frame.plan.flushesSubnormals ? flushResult(site, chosen) : chosen;
  if (!modifiers.xorsign) return result;
  const sign = operands.map((operand) => encoding(ir, operand)).reduce((a, b) => ir.xor(a, b));
  return ir.select(isNan(ir, result), signBit(result.type) - 1n, copySign(ir, result, ir.bitcast(sign, result.type)));
}
