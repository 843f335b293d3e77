// The hardware's f32 rcp, sqrt, rsq, log and exp are good to 1 ulp, and flush subnormals in either mode. So the
// .ftz forms are those instructions, and the others scale subnormals out of the way.
import approx from "../../../ptx-frontend/instructions/approx.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { f32, f64, i32, type Value } from "../../llvm/ir/values.js";
import { flushedQuotient, quotient } from "../float/directed-rounding.js";
import { isBf16, narrowToBf16, narrowToF16, widen } from "../float/formats.js";
import { CLASS, eachElement, fabs, fma, isClass, isNan, literal, one, powerOfTwo } from "../float/operations.js";
import { flush, flushOperand, flushResult, neverSubnormal } from "../float/subnormals.js";
import type { InstructionContext } from "../instruction-context.js";
import { lowering } from "../rules.js";

const UPPER_WORD = -1n << 32n;

function native(ir: Builder, name: string, value: Value): Value {
  // LLVM may fold the instruction without flushing.
  if (value.type === f32 && value.constant !== undefined)
    return flush(ir, ir.intrinsic(f32, `amdgcn.${name}`, flush(ir, value)));
  const result = ir.intrinsic(value.type, `amdgcn.${name}`, value);
  return value.type === f32 ? neverSubnormal(result) : result;
}

function scaledIf(ir: Builder, condition: Value, value: Value, exponent: number): Value {
  return ir.intrinsic(f32, "ldexp", value, ir.select(condition, exponent, 0));
}

function isSubnormal(ir: Builder, value: Value): Value {
  return isClass(ir, value, CLASS.subnormal);
}

function reciprocal({ ir, modifiers, a }: InstructionContext): Value {
  if (modifiers.ftz) return native(ir, "rcp", a);
  const inverse = native(ir, "rcp", ir.intrinsic(f32, "amdgcn.frexp.mant", a));
  return ir.intrinsic(f32, "ldexp", inverse, ir.sub(0, ir.intrinsic(i32, "amdgcn.frexp.exp", a)));
}

/** The manual defines it as a * (1 / b), with a reciprocal of zero above 2^126. */
function divide(context: InstructionContext): Value {
  const { ir, modifiers, a, b } = context;
  if (modifiers.ftz) return flushResult(context, ir.binary("fmul", flushOperand(context, a), native(ir, "rcp", b)));
  if (b.constant !== undefined && flush(ir, b) === b) return ir.binary("fmul", a, native(ir, "rcp", b));
  const isTiny = isSubnormal(ir, b);
  return ir.binary("fmul", scaledIf(ir, isTiny, a, 24), native(ir, "rcp", scaledIf(ir, isTiny, b, 24)));
}

function root({ ir, opcode, modifiers, a }: InstructionContext): Value {
  const [name, exponent] = opcode === "sqrt" ? ["sqrt", -12] : ["rsq", 12];
  if (modifiers.ftz) return native(ir, name, a);
  const isTiny = isSubnormal(ir, a);
  return scaledIf(ir, isTiny, native(ir, name, scaledIf(ir, isTiny, a, 24)), exponent);
}

function logarithm({ ir, modifiers, a }: InstructionContext): Value {
  if (modifiers.ftz) return native(ir, "log", a);
  const isTiny = isSubnormal(ir, a);
  return ir.binary("fsub", native(ir, "log", scaledIf(ir, isTiny, a, 24)), ir.select(isTiny, literal(f32, 24), 0));
}

function exponential({ ir, modifiers, a }: InstructionContext): Value {
  if (modifiers.ftz) return native(ir, "exp2", a);
  const isTiny = ir.fcmp("olt", a, literal(f32, -126));
  return scaledIf(ir, isTiny, native(ir, "exp2", ir.binary("fadd", a, ir.select(isTiny, literal(f32, 64), 0))), -64);
}

/** 1 - 2 / (e^2x + 1), which cancels near zero; there x itself is closer. */
function tanh(ir: Builder, x: Value): Value {
  const power = native(ir, "exp2", ir.binary("fmul", x, literal(f32, 2 * Math.LOG2E)));
  const far = fma(ir, native(ir, "rcp", ir.binary("fadd", power, one(f32))), literal(f32, -2), one(f32));
  return ir.select(ir.fcmp("olt", fabs(ir, x), powerOfTwo(f32, -7)), x, far);
}

function throughF32({ ir, a }: InstructionContext, compute: (value: Value) => Value): Value {
  if (a.type === f32) return compute(a);
  return eachElement(ir, [a], (each) => (isBf16(each) ? narrowToBf16 : narrowToF16)(ir, compute(widen(ir, each))));
}

/** Only the upper 32 bits of the operand and of the result count. */
function upperWord({ ir, opcode, a }: InstructionContext): Value {
  const operand = flush(ir, ir.bitcast(ir.and(ir.bits(a), UPPER_WORD), f64));
  const estimate = flush(ir, native(ir, opcode === "rcp" ? "rcp" : "rsq", operand));
  const rounded = ir.add(ir.bits(estimate), 1n << 31n);
  return ir.and(ir.select(isNan(ir, estimate), (1n << 63n) - 1n, rounded), UPPER_WORD);
}

/** CUDA's rsqrt(double) is this instruction and promises 1 ulp, so a cubic step refines the hardware's 23 bits. */
function doubleReciprocalRoot({ ir, a }: InstructionContext): Value {
  const estimate = native(ir, "rsq", a);
  const error = fma(ir, ir.fneg(ir.binary("fmul", a, estimate)), estimate, one(f64));
  const series = fma(ir, error, literal(f64, 3 / 8), literal(f64, 1 / 2));
  const refined = fma(ir, ir.binary("fmul", estimate, error), series, estimate);
  return ir.select(isClass(ir, estimate, CLASS.normal), refined, estimate);
}

export default lowering(
  approx,
  {
    reciprocal,
    divide,
    divideFullRange: ({ ir, modifiers, a, b }) => (modifiers.ftz ? flushedQuotient : quotient)(ir, a, b, "rn"),
    root,
    trigonometric: (context) => {
      const { ir, opcode, a } = context;
      const turns = ir.binary("fmul", a, literal(f32, 1 / (2 * Math.PI)));
      const result = ir.intrinsic(f32, `amdgcn.${opcode}`, turns);
      return opcode === "sin" ? flushResult(context, result) : neverSubnormal(result);
    },
    logarithm,
    exponential,
    halfExponential: (context) => {
      const exp2 = (value: Value): Value => native(context.ir, "exp2", value);
      return isBf16(context.a) ? throughF32(context, exp2) : eachElement(context.ir, [context.a], exp2);
    },
    tanh: (context) => throughF32(context, (value) => tanh(context.ir, value)),
    upperWord,
    doubleReciprocalRoot,
  },
  {
    subnormals: ({ opcode, modifiers: { type, ftz } }) => {
      if (type === "f64") return undefined;
      // A subnormal is far inside the absolute error of sin and cos.
      return ftz ? "flushed" : type === "f32" && !/sin|cos|tanh/.test(opcode) ? "kept" : undefined;
    },
  },
);
