// NVIDIA's linear filter, as measured. It takes four texels at a time, with weights of eight bits. Floats are truncated
// to a few bits more than the largest one has, and summed as integers.
import type { Builder } from "../../llvm/ir/builder.js";
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { constant, f32, FALSE, i32, i64, type Value } from "../../llvm/ir/values.js";
import type { Environment } from "../abi/environment.js";
import { CLASS, isClass } from "../float/operations.js";
import { FULL_WEIGHT, WEIGHT_BITS } from "./coordinates.js";
import { type Channel, fromFraction, fromHalf, fromSrgb, SRGB_GROUP } from "./texels.js";

const SIGN = 0x80000000;
const FRACTION_BITS = 23;
/** How many bits of the largest significand take part, by format. */
const KEPT_BITS = { f32: 28, f16: 15, srgb: 8 };
/** A running sum is scaled by a multiple of four bits. */
const EXPONENT_STEP = 4;
const LEAST_NORMAL_HALF = 113;

export interface Tap {
  readonly texel: Value;
  readonly weight: Value;
  /** It would have some weight, but for rounding. */
  readonly isTouched: Value;
}

export function scaleWeight(ir: Builder, total: Value, weight: Value): Value {
  return ir.lshr(ir.add(ir.mul(total, weight), FULL_WEIGHT / 2), WEIGHT_BITS);
}

/** Shares `total` among four texels, the first row first. */
export function quadWeights(ir: Builder, total: Value, x: Value, y: Value): Value[] {
  const right = scaleWeight(ir, total, x);
  const left = ir.sub(total, right);
  const [first, last] = [scaleWeight(ir, left, ir.sub(FULL_WEIGHT, y)), scaleWeight(ir, right, y)];
  return [first, ir.sub(right, last), ir.sub(left, first), last];
}

/** The weighted sum of one channel. */
export class Blend {
  private readonly sum: StackSlot;
  private readonly exponent: StackSlot;
  /** A float sum of zeros, infinities and NaNs alone, which gives those results. */
  private readonly special: StackSlot;

  constructor(
    private readonly ir: Builder,
    private readonly environment: Environment,
    private readonly channel: Channel,
  ) {
    [this.sum, this.exponent, this.special] = [ir.stackSlot(i64), ir.stackSlot(i32), ir.stackSlot(f32)];
    this.sum.set(constant(i64, 0));
    this.exponent.set(constant(i32, 0));
    this.special.set(constant(f32, SIGN));
  }

  add(taps: readonly Tap[]): void {
    const { ir, channel } = this;
    const raws = channel.load(taps.map(({ texel }) => texel));
    const terms = taps.map((tap, index) => ({ ...tap, value: raws[index] ?? tap.weight }));
    const addIntegers = (): void => {
      const extend = (value: Value): Value =>
        ir.select(channel.is("unsigned"), ir.resize(value, i64), ir.resize(value, i64, true));
      const products = terms.map(({ value, weight }) => ir.mul(extend(value), ir.resize(weight, i64)));
      this.sum.set(sumOf(ir, [this.sum.get(), ...products]));
    };
    ir.when(this.isFloat, () => this.addFloats(terms), addIntegers);
  }

  finish(): Value {
    return this.ir.choose(
      this.isFloat,
      i32,
      () => this.roundFloat(),
      () => this.roundInteger(),
    );
  }

  private get isFloat(): Value {
    return this.ir.or(this.channel.is("float"), this.channel.is("srgb"));
  }

  private get keptBits(): Value {
    const { ir, channel } = this;
    return ir.select(channel.hasBits(32), KEPT_BITS.f32, ir.select(channel.hasBits(16), KEPT_BITS.f16, KEPT_BITS.srgb));
  }

  private addFloats(terms: readonly (Tap & { readonly value: Value })[]): void {
    const { ir, channel, environment } = this;
    const raws = terms.map(({ value }) => value);
    const largest = (values: readonly Value[]): Value =>
      terms
        .map(({ weight }, at) => ir.select(ir.icmp("eq", weight, 0), 0, values[at] ?? 0))
        .reduce((a, b) => ir.max(a, b));
    const exponentOf = (float: Value): Value => ir.and(ir.lshr(float, FRACTION_BITS), 0xff);
    const withTop = (floats: Value[]): Value[] => [largest(floats.map(exponentOf)), ...floats];
    const srgb = (code: Value): Value => fromSrgb(ir, environment, code);
    const [top = constant(i32, 0), ...floats] = ir.among(
      ir.select(channel.hasBits(32), 0, ir.select(channel.hasBits(16), 1, 2)),
      [
        () => withTop(raws),
        () => withTop(raws.map((raw) => fromHalf(ir, raw))),
        () => [exponentOf(srgb(ir.or(largest(raws), SRGB_GROUP - 1))), ...raws.map(srgb)],
      ],
    );

    const dropped = ir.add(top, ir.sub(KEPT_BITS.f32, this.keptBits));
    const products = terms.map(({ weight, isTouched }, at) => {
      const float = floats[at] ?? top;
      const exponent = exponentOf(float);
      const isZero = ir.icmp("eq", exponent, 0);
      const special = ir.select(isZero, ir.and(float, SIGN), ir.select(ir.icmp("eq", exponent, 0xff), float, 0));
      this.special.set(ir.binary("fadd", this.special.get(), ir.bitcast(ir.select(isTouched, special, SIGN), f32)));
      const significand = ir.lshr(ir.or(ir.shl(float, 8), SIGN), 32 - KEPT_BITS.f32);
      const aligned = ir.select(isZero, 0, ir.lshr(significand, ir.min(ir.sub(dropped, exponent), 31)));
      const signed = ir.select(ir.icmp("slt", float, 0), ir.sub(0, aligned), aligned);
      return ir.mul(ir.resize(signed, i64, true), ir.resize(weight, i64));
    });

    const exponent = ir.max(ir.and(top, -EXPONENT_STEP), this.exponent.get());
    const lower = (value: Value, bits: Value): Value => ir.ashr(value, ir.resize(ir.min(bits, 63), i64));
    const raised = ir.shl(sumOf(ir, products), EXPONENT_STEP);
    const addend = lower(raised, ir.sub(ir.add(exponent, EXPONENT_STEP), top));
    this.sum.set(ir.add(lower(this.sum.get(), ir.sub(exponent, this.exponent.get())), addend));
    this.exponent.set(exponent);
  }

  /** Ties go away from zero. Any format but f32 rounds to f16, which keeps subnormals. */
  private roundFloat(): Value {
    const { ir } = this;
    const [sum, special, isSingle] = [this.sum.get(), this.special.get(), this.channel.hasBits(32)];
    const magnitude = ir.intrinsic(i64, "abs", sum, FALSE);
    const zeros = ir.intrinsic(i64, "ctlz", ir.or(magnitude, 1), FALSE);
    const leading = ir.resize(ir.lshr(ir.shl(magnitude, zeros), 34), i32);
    const exponent = ir.sub(
      ir.add(this.exponent.get(), 64 - WEIGHT_BITS),
      ir.add(ir.resize(zeros, i32), this.keptBits),
    );
    // `leading` has 30 bits.
    const excess = ir.select(isSingle, 30 - 24, ir.add(ir.max(ir.sub(LEAST_NORMAL_HALF, exponent), 0, true), 30 - 11));
    const unit = ir.shl(1, ir.min(excess, 31));
    const rounded = ir.and(ir.add(leading, ir.lshr(unit, 1)), ir.sub(0, unit));
    const scaled = ir.add(ir.bits(ir.cast("uitofp", rounded, f32)), ir.shl(ir.sub(exponent, 127 + 29), FRACTION_BITS));
    const vanishes = ir.or(ir.icmp("eq", rounded, 0), ir.icmp("slt", scaled, 1 << FRACTION_BITS));
    const finite = ir.or(ir.select(vanishes, 0, scaled), ir.select(ir.icmp("slt", sum, 0), SIGN, 0));

    const isSpecial = ir.or(isClass(ir, special, CLASS.infinite), ir.icmp("eq", sum, 0));
    const nan = ir.select(isSingle, 0x7fffffff, 0x7fffe000);
    return ir.select(isClass(ir, special, CLASS.nan), nan, ir.select(isSpecial, ir.bits(special), finite));
  }

  /** A normalised result is a fraction of 16 bits. Signed bytes are widened by a series that is cut short. */
  private roundInteger(): Value {
    const { ir, channel } = this;
    const sum = ir.resize(this.sum.get(), i32);
    const round = (value: Value): Value => ir.ashr(ir.add(value, FULL_WEIGHT / 2), WEIGHT_BITS);
    const unsigned = round(ir.select(channel.hasBits(8), ir.mul(sum, 0x101), sum));
    const widened = ir.add(sum, ir.ashr(ir.add(ir.add(ir.ashr(sum, 4), ir.ashr(sum, 12)), 4), 3));
    const signed = ir.select(channel.hasBits(8), widened, round(sum));
    const fraction = ir.select(channel.is("snorm"), fromFraction(ir, signed, 15), fromFraction(ir, unsigned, 16));
    const integer = ir.select(channel.hasBits(32), ir.resize(ir.ashr(this.sum.get(), WEIGHT_BITS), i32), round(sum));
    return ir.select(ir.or(channel.is("unsigned"), channel.is("signed")), integer, fraction);
  }
}

function sumOf(ir: Builder, terms: readonly Value[]): Value {
  return terms.reduce((a, b) => ir.add(a, b));
}
