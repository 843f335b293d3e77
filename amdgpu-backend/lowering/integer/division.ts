// `div` and `rem`. NVIDIA gives all ones for a division by zero, and wraps on overflow. In LLVM both are undefined.
import type { Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { variationOf } from "../per-function.js";
import { type Division, longDivision } from "./long-division.js";
import { sharedReciprocal } from "./shared-reciprocals.js";
import { signExtended } from "./sign-bytes.js";
import { divisorOf, magnitudeOf, wordDivision } from "./word-division.js";

function seemsUniform({ fn, instruction }: InstructionContext): boolean {
  return fn.source.isKernel && instruction.sources.every((each) => !variationOf(fn).mayVary(each));
}

export function divide(context: InstructionContext): Value {
  const { ir, opcode, signed, a, b } = context;
  const { bits } = a.type;
  if (b.constant !== undefined && b.constant !== 0n && BigInt.asIntN(bits, b.constant) !== -1n) {
    const result = ir.binary(`${signed ? "s" : "u"}${opcode}`, a, b);
    const shift = Math.log2(Number(b.constant));
    return signed && opcode === "div" && Number.isInteger(shift) ? signExtended(context, result, bits - shift) : result;
  }
  const [dividend, divisor] = [magnitudeOf(ir, a, signed), divisorOf(ir, b, signed)];
  const wide = (): Division =>
    bits === 64
      ? longDivision(ir, dividend, divisor)
      : wordDivision(ir, dividend, divisor, sharedReciprocal(context, divisor), seemsUniform(context));
  const magnitude =
    bits === 16 ? ir.binary(`u${opcode}`, dividend, divisor) : wide()[opcode === "div" ? "quotient" : "remainder"];
  const sign = signed ? ir.ashr(opcode === "div" ? ir.xor(a, b) : a, bits - 1) : 0;
  return ir.select(ir.icmp("eq", b, 0), -1, ir.sub(ir.xor(magnitude, sign), sign));
}
