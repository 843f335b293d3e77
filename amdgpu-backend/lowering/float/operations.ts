// Small operations on f16, f32 and f64 values, and on vectors of them.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, i1, int, shapedLike, type Type, type Value } from "../../llvm/ir/values.js";

/** The tests of `llvm.is.fpclass`. They read the bits, whatever the hardware's mode. */
export const CLASS = {
  nan: 0x003,
  infinite: 0x204,
  normal: 0x108,
  subnormal: 0x090,
  zero: 0x060,
} as const;

export function widthOf(type: Type): number {
  return (type.element ?? type).bits;
}

export function fractionBits(type: Type): number {
  return widthOf(type) === 16 ? 10 : widthOf(type) === 32 ? 23 : 52;
}

/** Also the largest exponent of a finite number. */
export function exponentBias(type: Type): number {
  return 2 ** (widthOf(type) - fractionBits(type) - 2) - 1;
}

export function signBit(type: Type): bigint {
  return 1n << BigInt(widthOf(type) - 1);
}

export function powerOfTwo(type: Type, exponent: number): Value {
  return constant(type, BigInt(exponent + exponentBias(type)) << BigInt(fractionBits(type)));
}

export function one(type: Type): Value {
  return powerOfTwo(type, 0);
}

/** The f32 or f64 nearest to a number. */
export function literal(type: Type, value: number): Value {
  const [bits = 0] =
    type.bits === 64
      ? new BigUint64Array(Float64Array.of(value).buffer)
      : new Uint32Array(Float32Array.of(value).buffer);
  return constant(type, bits);
}

/** The bits of each element. */
export function encoding(ir: Builder, value: Value): Value {
  return ir.bitcast(value, shapedLike(value.type, int(widthOf(value.type))));
}

export function isClass(ir: Builder, value: Value, classes: number): Value {
  return ir.intrinsic(shapedLike(value.type, i1), "is.fpclass", value, classes);
}

export function isNan(ir: Builder, value: Value): Value {
  return ir.fcmp("uno", value, 0);
}

/** From -0 to -infinity. It compares the bits, because LLVM wrongly assumes that x * x + y is never -0. */
export function isNegative(ir: Builder, value: Value): Value {
  return ir.icmp("sle", encoding(ir, value), -1n << BigInt(fractionBits(value.type)));
}

export function fabs(ir: Builder, value: Value): Value {
  return ir.intrinsic(value.type, "fabs", value);
}

export function copySign(ir: Builder, magnitude: Value, sign: Value): Value {
  return ir.intrinsic(magnitude.type, "copysign", magnitude, sign);
}

export function twice(ir: Builder, value: Value): Value {
  return ir.binary("fadd", value, value);
}

export function fma(ir: Builder, a: Value, b: Value, c: Value): Value {
  return ir.intrinsic(a.type, "fma", a, b, c);
}

/** As in PTX: any NaN loses to a number, and -0 is below +0. */
export function extreme(ir: Builder, which: "min" | "max", a: Value, b: Value): Value {
  return ir.intrinsic(a.type, `${which}imumnum`, a, b);
}

/** `.sat`: into [+0, 1], with +0 for NaN. */
export function saturate(ir: Builder, value: Value): Value {
  return extreme(ir, "min", extreme(ir, "max", value, constant(value.type, 0)), one(value.type));
}

/** Applies a scalar computation to each element of its operands. */
export function eachElement(ir: Builder, operands: readonly Value[], compute: (...scalars: Value[]) => Value): Value {
  const length = operands[0]?.type.length;
  if (length === undefined) return compute(...operands);
  return ir.pack(Array.from({ length }, (_, index) => compute(...operands.map((each) => elementOf(ir, each, index)))));
}

function elementOf(ir: Builder, packed: Value, index: number): Value {
  const { element = packed.type } = packed.type;
  if (packed.constant !== undefined) return constant(element, packed.constant);
  const word = packed.origin?.type.element ? undefined : packed.origin?.constant;
  return word === undefined ? ir.extract(packed, index) : constant(element, word >> BigInt(index * element.bits));
}
