// Between a texel's bytes and the 32 bits of each channel that a program sees.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f16, f32, i16, i32, i64, i8, type Value, vector } from "../../llvm/ir/values.js";
import type { Environment } from "../abi/environment.js";
import { truncatePair, widen } from "../float/formats.js";
import { CLASS, fabs, fma, isClass, literal, saturate } from "../float/operations.js";
import { constantWords } from "../routines.js";
import { type Descriptor, ENCODING } from "./descriptor.js";

export const TEXEL = vector(i32, 4);
const CHANNELS = [0, 1, 2, 3];
/** By the descriptor's `channelShift`. */
const CHANNEL_TYPES = [i8, i16, i32];

/** sRGB codes go in groups of eight, which share an exponent and have eight bits of significand. */
export const SRGB_GROUP = 8;
const linearOf = (code: number): number => (code <= 10 ? code / 255 / 12.92 : ((code / 255 + 0.055) / 1.055) ** 2.4);
const srgbValues = Float32Array.from({ length: 256 }, (_, code) => {
  const unit = 2 ** Math.max(Math.floor(Math.log2(linearOf(code | (SRGB_GROUP - 1)))) - 7, -14);
  return Math.round(linearOf(code) / unit) * unit;
});
const srgbTable = constantWords("srgb", [...new Uint32Array(srgbValues.buffer)]);

export function fromSrgb(ir: Builder, environment: Environment, code: Value): Value {
  return ir.load(i32, ir.offset(srgbTable(environment), ir.resize(ir.shl(code, 2), i64)));
}

export function fromHalf(ir: Builder, raw: Value): Value {
  const half = ir.bitcast(ir.resize(raw, i16), f16);
  // The conversion would quieten a signalling NaN.
  const nan = ir.or(ir.shl(ir.resize(ir.bits(half), i32, true), 13), 0x7f800000);
  return ir.select(isClass(ir, half, CLASS.nan), nan, ir.bits(widen(ir, half)));
}

/** An integer of up to 16 bits over `2 ** bits - 1`, rounded to nearest, and no less than -1. */
export function fromFraction(ir: Builder, integer: Value, bits: number): Value {
  const largest = 2 ** bits - 1;
  return ir.bits(quotientOf(ir, ir.cast("sitofp", ir.max(integer, -largest, true), f32), largest));
}

function quotientOf(ir: Builder, value: Value, divisor: number): Value {
  const reciprocal = literal(f32, 1 / divisor);
  const estimate = ir.binary("fmul", value, reciprocal);
  return fma(ir, fma(ir, estimate, literal(f32, -divisor), value), reciprocal, estimate);
}

/** One channel of the texels at some addresses, as it is stored. */
export class Channel {
  private readonly ir: Builder;
  readonly encoding: Value;

  constructor(
    private readonly image: Descriptor,
    private readonly index: Value,
  ) {
    this.ir = image.ir;
    const { ir } = this;
    // The last of several channels is alpha, which is linear.
    const isAlpha = ir.icmp("eq", ir.max(ir.sub(image.get("channels"), 1), 1), index);
    this.encoding = ir.select(
      ir.and(isAlpha, image.is("encoding", ENCODING.srgb)),
      ENCODING.unorm,
      image.get("encoding"),
    );
  }

  get exists(): Value {
    return this.ir.icmp("ult", this.index, this.image.get("channels"));
  }

  is(encoding: keyof typeof ENCODING): Value {
    return this.ir.icmp("eq", this.encoding, ENCODING[encoding]);
  }

  hasBits(bits: 8 | 16 | 32): Value {
    return this.image.is("channelShift", Math.log2(bits / 8));
  }

  /** Each is extended by its sign, if it has one. */
  load(texels: readonly Value[]): Value[] {
    const { ir } = this;
    const shift = this.image.get("channelShift");
    const places = texels.map((texel) => this.within(texel));
    const arms = CHANNEL_TYPES.map((type) => () => places.map((place) => ir.resize(ir.load(type, place), i32)));
    const spare = ir.select(ir.or(this.is("signed"), this.is("snorm")), ir.sub(32, ir.shl(8, shift)), 0);
    return ir.among(shift, arms).map((raw) => ir.ashr(ir.shl(raw, spare), spare));
  }

  /** As a lookup returns them, if it does not filter. */
  read(environment: Environment, texels: readonly Value[]): Value[] {
    const { ir } = this;
    const raws = this.load(texels);
    const fraction = (narrow: number, wide: number) => (raw: Value) =>
      ir.select(this.hasBits(8), fromFraction(ir, raw, narrow), fromFraction(ir, raw, wide));
    // In the order of ENCODING.
    const decoders: ((raw: Value) => Value)[] = [
      (raw) => raw,
      (raw) => raw,
      (raw) => ir.select(this.hasBits(16), fromHalf(ir, raw), raw),
      fraction(8, 16),
      fraction(7, 15),
      (raw) => fromSrgb(ir, environment, raw),
    ];
    return ir.among(
      this.encoding,
      decoders.map((decode) => () => raws.map(decode)),
    );
  }

  /** As `sust.p` converts: integers saturate, and a half is rounded toward zero. */
  write(texel: Value, value: Value): void {
    const { ir } = this;
    const shift = this.image.get("channelShift");
    const bits = ir.shl(8, shift);
    const largest = ir.lshr(-1, ir.sub(32, bits));
    const float = ir.bitcast(value, f32);
    const encoders = [
      () => [ir.min(value, largest)],
      () => [ir.max(ir.min(value, ir.lshr(largest, 1), true), ir.not(ir.lshr(largest, 1)), true)],
      () => [ir.select(this.hasBits(16), ir.bits(truncatePair(ir, float, float)), value)],
      () => [toFraction(ir, float, bits)],
      () => {
        const magnitude = toFraction(ir, fabs(ir, float), ir.sub(bits, 1));
        return [ir.select(ir.icmp("slt", value, 0), ir.sub(0, magnitude), magnitude)];
      },
    ];
    const [raw = value] = ir.among(this.encoding, encoders);
    const store = CHANNEL_TYPES.map((type) => () => {
      ir.store(ir.resize(raw, type), this.within(texel));
      return [];
    });
    ir.among(shift, store);
  }

  private within(texel: Value): Value {
    const { ir } = this;
    return ir.offset(texel, ir.resize(ir.shl(this.index, this.image.get("channelShift")), i64));
  }
}

/** NVIDIA truncates to four more bits than it needs, and rounds those with ties down. */
function toFraction(ir: Builder, value: Value, bits: Value): Value {
  const fixed = ir.cast("fptoui", ir.intrinsic(f32, "ldexp", saturate(ir, value), ir.add(bits, 4)), i32);
  return ir.lshr(ir.add(ir.sub(fixed, ir.lshr(fixed, bits)), 7), 4);
}

/** Runs `visit` for each channel that the image has, and gathers what it gives. The others are zero. */
export function mapChannels(image: Descriptor, visit: (channel: Channel, index: Value) => Value | undefined): Value {
  const { ir } = image;
  const results = CHANNELS.map(() => ir.stackSlot(i32, constant(i32, 0)));
  const next = ir.stackSlot(i32, constant(i32, 0));
  ir.repeatUntil(() => {
    const index = next.get();
    const value = visit(new Channel(image, index), index);
    if (value) results.forEach((result, at) => result.set(ir.select(ir.icmp("eq", index, at), value, result.get())));
    next.set(ir.add(index, 1));
    return ir.icmp("uge", next.get(), image.get("channels"));
  });
  return ir.pack(results.map((result) => result.get()));
}

export function readTexel(image: Descriptor, environment: Environment, texel: Value): Value {
  return mapChannels(image, (channel) => channel.read(environment, [texel])[0]);
}
