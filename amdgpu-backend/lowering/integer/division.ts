// `div` and `rem`. NVIDIA gives all ones for a division by zero, and wraps on overflow. In LLVM both are undefined.
import type { Register } from "../../../ptx-frontend/index.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { FALSE, i32, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { type Division, longDivision } from "./long-division.js";
import { reciprocalOf, wordDivision } from "./word-division.js";

export function divide(context: InstructionContext): Value {
  const { ir, opcode, signed, a, b } = context;
  const { bits } = a.type;
  if (b.constant !== undefined && b.constant !== 0n && BigInt.asIntN(bits, b.constant) !== -1n) {
    return ir.binary(`${signed ? "s" : "u"}${opcode}`, a, b);
  }
  const [dividend, divisor] = [magnitudeOf(ir, a, signed), divisorOf(ir, b, signed)];
  const wide = (): Division =>
    bits === 64
      ? longDivision(ir, dividend, divisor)
      : wordDivision(ir, dividend, divisor, reciprocal(context, divisor));
  const magnitude =
    bits === 16 ? ir.binary(`u${opcode}`, dividend, divisor) : wide()[opcode === "div" ? "quotient" : "remainder"];
  const sign = signed ? ir.ashr(opcode === "div" ? ir.xor(a, b) : a, bits - 1) : 0;
  return ir.select(ir.icmp("eq", b, 0), -1, ir.sub(ir.xor(magnitude, sign), sign));
}

function magnitudeOf(ir: Builder, value: Value, signed: boolean): Value {
  return signed ? ir.intrinsic(value.type, "abs", value, FALSE) : value;
}

function divisorOf(ir: Builder, value: Value, signed: boolean): Value {
  return ir.max(magnitudeOf(ir, value, signed), 1);
}

/**
 * nvcc makes each 64-bit division a choice between that and one of the low words, so none dominates the next. To be
 * shared, a low word's reciprocal is computed with the whole divisor. LLVM sinks it as far as its uses allow.
 */
function reciprocal(context: InstructionContext, divisor: Value): Value {
  const { ir, fn, signed } = context;
  const whole = wholeDivisor(context);
  const write = whole && fn.registers.certainWrite(whole, fn.block);
  if (!write) return reciprocalOf(ir, divisor, signed);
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
