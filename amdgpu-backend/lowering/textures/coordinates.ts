// From a lookup's floats to texels and weights, in the fixed point that NVIDIA's hardware was measured to use.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, i32, i64, type Value } from "../../llvm/ir/values.js";
import { CLASS, extreme, fabs, fma, isClass, literal, one } from "../float/operations.js";
import { ADDRESS_MODE, type Descriptor, type Level } from "./descriptor.js";

export const WEIGHT_BITS = 8;
export const FULL_WEIGHT = 1 << WEIGHT_BITS;
/** A position keeps one bit more than a weight, for rounding. */
export const POSITION_BITS = WEIGHT_BITS + 1;
const OFFSET_BITS = 4;
/** A normalised coordinate has this many bits of fraction, or more in a large image. */
export const LEAST_NORMALIZED_BITS = 21;
const AXES = {
  width: ["modeX", "bitsXY", 0],
  height: ["modeY", "bitsXY", 1],
  depth: ["modeZ", "bitsZ", 2],
} as const;

/** Two neighbouring texels on one axis, and the second one's weight. An index of -1 is the border. */
export interface Span {
  readonly low: Value;
  readonly high: Value;
  readonly weight: Value;
}

export interface Axis {
  readonly name: keyof typeof AXES;
  readonly coordinate: Value;
  /** Of all axes, from `packOffsets`. */
  readonly offsets: Value;
  readonly blends: Value;
}

export function packOffsets(ir: Builder, offsets: readonly Value[]): Value {
  const fields = offsets.map((offset, axis) => ir.shl(ir.and(offset, 2 ** OFFSET_BITS - 1), axis * OFFSET_BITS));
  return fields.reduce((packed, field) => ir.or(field, packed), constant(i32, 0));
}

/** Scales by a power of two, and rounds down. NaN and subnormals count as zero, and the result saturates at 2^29. */
export function toFixed(ir: Builder, value: Value, bits: Value): Value {
  const plain = ir.select(isClass(ir, value, CLASS.nan | CLASS.subnormal), 0, value);
  const scaled = ir.intrinsic(f32, "ldexp", plain, bits);
  const bounded = extreme(ir, "max", extreme(ir, "min", scaled, literal(f32, 2 ** 29)), literal(f32, -(2 ** 29)));
  return ir.cast("fptosi", ir.intrinsic(f32, "floor", bounded), i32);
}

export function clampIndex(ir: Builder, index: Value, size: Value): Value {
  return ir.max(ir.min(index, ir.sub(size, 1), true), 0, true);
}

export function locate(image: Descriptor, level: Level, { name, coordinate, offsets, blends }: Axis): Span {
  const { ir } = image;
  const [modeField, bitsField, axis] = AXES[name];
  const [size, mode, baseBits] = [level[name], image.get(modeField), image.get(bitsField)];
  const bits = ir.max(ir.sub(baseBits, level.index), ir.min(baseBits, LEAST_NORMALIZED_BITS), true);
  const isMode = (wanted: keyof typeof ADDRESS_MODE): Value => ir.icmp("eq", mode, ADDRESS_MODE[wanted]);
  const repeats = ir.or(isMode("wrap"), isMode("mirror"));

  // Only normalised coordinates repeat, and both patterns do so after two.
  const pairs = ir.intrinsic(f32, "trunc", ir.binary("fmul", coordinate, literal(f32, 0.5)));
  const fixed = toFixed(ir, ir.select(repeats, fma(ir, pairs, literal(f32, -2), coordinate), coordinate), bits);
  const scale = ir.resize(ir.select(image.is("isNormalized"), size, 1), i64, true);
  const product = ir.mul(ir.resize(fixed, i64, true), scale);
  const position = ir.resize(ir.ashr(product, ir.resize(ir.sub(bits, POSITION_BITS), i64)), i32);

  const centred = ir.sub(ir.ashr(ir.add(position, 1), 1), FULL_WEIGHT / 2);
  const offset = ir.ashr(ir.shl(offsets, 32 - OFFSET_BITS * (axis + 1)), 32 - OFFSET_BITS);
  const first = ir.add(ir.select(blends, ir.ashr(centred, WEIGHT_BITS), ir.ashr(position, POSITION_BITS)), offset);

  const bounded = (): Value[] =>
    [first, ir.add(first, 1)].map((index) => {
      const clamped = clampIndex(ir, index, size);
      return ir.select(ir.and(isMode("border"), ir.icmp("ne", clamped, index)), -1, clamped);
    });
  const repeated = (): Value[] => {
    const period = ir.shl(size, ir.resize(isMode("mirror"), i32));
    const at = ir.binary("urem", ir.add(first, ir.mul(period, 2 ** OFFSET_BITS)), period);
    const next = ir.select(ir.icmp("eq", ir.add(at, 1), period), 0, ir.add(at, 1));
    return [at, next].map((index) => ir.select(ir.icmp("ult", index, size), index, ir.add(period, ir.not(index))));
  };
  const [low = first, high = first] = ir.among(ir.resize(repeats, i32), [bounded, repeated]);
  // Clamping moves the coordinate itself, which changes how the other axes' weights are rounded.
  const isBetween = ir.and(blends, ir.not(ir.and(isMode("clamp"), ir.icmp("eq", low, high))));
  return { low, high, weight: ir.select(isBetween, ir.and(centred, FULL_WEIGHT - 1), 0) };
}

/** The face that a direction points at, and the normalised coordinates on it. */
export function projectOnCube(ir: Builder, x: Value, y: Value, z: Value): [face: Value, u: Value, v: Value] {
  // As integers, magnitudes compare alike in every float mode.
  const atLeast = (a: Value, b: Value): Value => ir.icmp("uge", ir.bits(fabs(ir, a)), ir.bits(fabs(ir, b)));
  const isZ = ir.and(atLeast(z, x), atLeast(z, y));
  const isY = ir.and(ir.not(isZ), atLeast(y, x));
  const major = ir.select(isZ, z, ir.select(isY, y, x));
  const isNegative = ir.fcmp("olt", major, 0);
  const flipped = (value: Value): Value => ir.select(isNegative, ir.fneg(value), value);
  const reciprocal = ir.binary("fdiv", one(f32), fabs(ir, major));
  const onFace = (minor: Value): Value => {
    // Rounded down to 23 bits, so that moving it from [-1, 1] to [0, 1] is exact.
    const fixed = ir.add(toFixed(ir, ir.binary("fmul", minor, reciprocal), constant(i32, 22)), 2 ** 22);
    return ir.binary("fmul", ir.cast("sitofp", fixed, f32), literal(f32, 2 ** -23));
  };
  return [
    ir.add(ir.select(isZ, 4, ir.select(isY, 2, 0)), ir.resize(isNegative, i32)),
    onFace(ir.select(isZ, flipped(x), ir.select(isY, x, ir.fneg(flipped(z))))),
    onFace(ir.select(isY, flipped(z), ir.fneg(y))),
  ];
}
