// The usual 2D lookups, inline and in a tenth of the sampler's instructions. The shim marks in each descriptor which of
// them apply. They give the sampler's results, but for the last bits of a blend of floats or halves.
// Each choice is a branch with no second arm, which costs two instructions where the descriptor is uniform.
import type { Builder } from "../../llvm/ir/builder.js";
import {
  constant,
  f16,
  f32,
  i16,
  i32,
  i64,
  i8,
  int,
  poison,
  type Type,
  type Value,
  vector,
} from "../../llvm/ir/values.js";
import { narrowToF16, widen } from "../float/formats.js";
import { fma, literal } from "../float/operations.js";
import { FULL_WEIGHT, LEAST_NORMALIZED_BITS, POSITION_BITS, type Span, WEIGHT_BITS } from "./coordinates.js";
import type { ChannelCount, Descriptor, ShortCut } from "./descriptor.js";
import { quadWeights } from "./filter.js";
import { fromFraction, fromHalf, quotientOf, TEXEL } from "./texels.js";

interface Format {
  readonly flag: ShortCut;
  readonly channel: Type;
  readonly decode: (ir: Builder, raw: Value) => Value;
  /** From the stored channels of four texels and their weights. Integers are not blended here. */
  readonly blend?: (ir: Builder, raws: readonly Value[], weights: readonly Value[]) => Value;
}

const asStored = (_: Builder, raw: Value): Value => raw;
const toFloat = (ir: Builder, integer: Value): Value => ir.cast("uitofp", integer, f32);

const WORDS: Format = {
  flag: "words",
  channel: i32,
  decode: asStored,
  blend: (ir, raws, weights) =>
    blendFloats(
      ir,
      raws.map((raw) => ir.bitcast(raw, f32)),
      weights,
    ),
};

const NARROW: readonly Format[] = [
  unorm("unorm8", i8),
  unorm("unorm16", i16),
  { flag: "unsigned8", channel: i8, decode: asStored },
  { flag: "unsigned16", channel: i16, decode: asStored },
  {
    flag: "half",
    channel: i16,
    decode: fromHalf,
    blend: (ir, raws, weights) => {
      const floats = raws.map((raw) => widen(ir, ir.bitcast(ir.resize(raw, i16), f16)));
      return widen(ir, ir.bitcast(narrowToF16(ir, blendFloats(ir, floats, weights)), f16));
    },
  },
];

/** NVIDIA rounds a blend of normalised integers to 16 bits. */
const LARGEST_FRACTION = 0xffff;

function unorm(flag: ShortCut, channel: Type): Format {
  // No step has more than 24 bits, so this is exact.
  const blend: Format["blend"] = (ir, raws, weights) => {
    const add = (sum: Value, raw: Value, at: number): Value =>
      fma(ir, toFloat(ir, raw), toFloat(ir, weights[at] ?? raw), sum);
    const scale = literal(f32, LARGEST_FRACTION / (2 ** channel.bits - 1) / FULL_WEIGHT);
    const scaled = fma(ir, raws.reduce(add, constant(f32, 0)), scale, literal(f32, 0.5));
    return quotientOf(ir, ir.intrinsic(f32, "floor", scaled), LARGEST_FRACTION);
  };
  return { flag, channel, decode: (ir, raw) => fromFraction(ir, raw, channel.bits), blend };
}

/** In the legacy product, zero times infinity is zero, so a texel with no weight does not count. */
function blendFloats(ir: Builder, floats: readonly Value[], weights: readonly Value[]): Value {
  const add = (sum: Value, float: Value, at: number): Value => {
    const weight = ir.binary("fmul", toFloat(ir, weights[at] ?? float), literal(f32, 1 / FULL_WEIGHT));
    if (ir.target.rdna >= 2) return ir.intrinsic(f32, "amdgcn.fma.legacy", float, weight, sum);
    return ir.binary("fadd", ir.intrinsic(f32, "amdgcn.fmul.legacy", float, weight), sum);
  };
  return floats.reduce(add, constant(f32, 0));
}

interface Axis {
  readonly coordinate: Value;
  readonly size: Value;
  readonly wraps: ShortCut;
}

export class ShortCuts {
  private readonly ir: Builder;
  private readonly start: Value;
  private readonly pitch: Value;
  private readonly texelShift: Value;

  /** Only the first `channels` of the result are read. */
  constructor(
    private readonly image: Descriptor,
    private readonly channels: ChannelCount,
    private readonly layer: Value,
  ) {
    this.ir = image.ir;
    // Read here, they arrive with the flags.
    [this.start, this.pitch, this.texelShift] = [image.start, image.get("pitch"), image.get("texelShift")];
  }

  /** `sample` is the way for whatever these cannot do. */
  lookUp(u: Value, v: Value, sample: () => Value): Value {
    const { ir, image } = this;
    const x: Axis = { coordinate: u, size: image.get("width"), wraps: "wrapsX" };
    const y: Axis = { coordinate: v, size: image.get("height"), wraps: "wrapsY" };
    const result = ir.stackSlot(TEXEL);
    const give = (channels: readonly Value[]): void =>
      result.set(ir.bitcast(ir.pack([...channels, ...channels, ...channels, ...channels].slice(0, 4)), TEXEL));
    result.set(poison(TEXEL));
    ir.when(this.has("nearest"), () => this.readNearest(x, y, give));
    ir.when(this.has("linear"), () => this.blendFour(x, y, give));
    ir.when(ir.not(this.has("edges")), () => {
      const isDone = ir.and(ir.or(this.has("nearest"), this.has("linear")), ir.and(this.isInside(x), this.isInside(y)));
      ir.when(ir.not(isDone), () => result.set(sample()));
    });
    return result.get();
  }

  private has(flag: ShortCut): Value {
    return this.image.hasShortCut(flag, this.channels);
  }

  /** Distances from the near edges, with `bits` of fraction. They are never negative. */
  private locate(x: Axis, y: Axis, bits: number): [Value, Value] {
    const { ir } = this;
    const [column, row] = [ir.stackSlot(i32), ir.stackSlot(i32)];
    const setBoth = (position: (axis: Axis) => Value): void => {
      column.set(position(x));
      row.set(position(y));
    };
    setBoth(({ coordinate }) => toUnsigned(ir, coordinate, 2 ** 20, 2 ** bits));
    ir.when(this.has("normalized"), () => setBoth((axis) => this.scale(axis, bits)));
    return [column.get(), row.get()];
  }

  /** The position of a normalised coordinate, which is first rounded down to fixed point. */
  private scale({ coordinate, size, wraps }: Axis, bits: number): Value {
    const { ir } = this;
    const unit = 2 ** LEAST_NORMALIZED_BITS;
    // This makes a negative subnormal count as zero.
    const bias = literal(f32, unit * 2 ** -126 * (1 - 2 ** -23));
    const fixed = ir.intrinsic(f32, "floor", fma(ir, coordinate, literal(f32, unit), bias));
    const rounded = ir.binary("fmul", fixed, literal(f32, 1 / unit));
    const fraction = ir.select(this.has(wraps), ir.intrinsic(f32, "amdgcn.fract", rounded), rounded);
    const scaled = ir.resize(toUnsigned(ir, fraction, 1 - 2 ** -24, 2 ** 32), i64);
    return ir.resize(ir.lshr(ir.mul(scaled, ir.resize(ir.shl(size, bits), i64)), 32), i32);
  }

  /** Whether no address mode can matter. The margin allows for the rounding of a normalised coordinate. */
  private isInside({ coordinate, size }: Axis): Value {
    const { ir } = this;
    const extent = toFloat(ir, size);
    const position = ir.select(this.has("normalized"), ir.binary("fmul", coordinate, extent), coordinate);
    const margin = ir.select(this.has("linear"), literal(f32, 0.5 + 2 ** -7), 0);
    return ir.and(ir.fcmp("oge", position, margin), ir.fcmp("olt", position, ir.binary("fsub", extent, margin)));
  }

  private readNearest(x: Axis, y: Axis, give: (channels: readonly Value[]) => void): void {
    const { ir } = this;
    const [column, row] = this.locate(x, y, 0);
    const offset = this.offsetOf(ir.min(column, ir.sub(x.size, 1)), ir.min(row, ir.sub(y.size, 1)));
    this.byFormat(NARROW, (format) => give(this.load(format, offset).map((raw) => format.decode(ir, raw))));
  }

  private blendFour(x: Axis, y: Axis, give: (channels: readonly Value[]) => void): void {
    const { ir } = this;
    const [across, down] = this.locate(x, y, POSITION_BITS);
    const [columns, rows] = [this.spanOf(x, across), this.spanOf(y, down)];
    const offsets = [rows.low, rows.high].flatMap((row) =>
      [columns.low, columns.high].map((at) => this.offsetOf(at, row)),
    );
    const weights = quadWeights(ir, constant(i32, FULL_WEIGHT), columns.weight, rows.weight);
    this.byFormat(
      NARROW.filter(({ blend }) => blend),
      (format) => {
        const texels = offsets.map((offset) => this.load(format, offset));
        const blend = (at: number): Value[] | Value =>
          format.blend?.(
            ir,
            texels.flatMap((texel) => texel[at] ?? []),
            weights,
          ) ?? [];
        give([...new Array<never>(this.channels).keys()].flatMap(blend));
      },
    );
  }

  /** Where the position is clamped, the second texel has no weight, and so it may always wrap. */
  private spanOf({ size, wraps }: Axis, position: Value): Span {
    const { ir } = this;
    const last = ir.sub(size, 1);
    const least = ir.select(this.has(wraps), -FULL_WEIGHT, 0);
    const most = ir.sub(ir.shl(last, WEIGHT_BITS), least);
    const centred = ir.min(ir.max(ir.ashr(ir.sub(position, FULL_WEIGHT - 1), 1), least, true), most, true);
    const first = ir.ashr(centred, WEIGHT_BITS);
    const high = ir.select(ir.icmp("eq", first, last), 0, ir.add(first, 1));
    return { low: ir.min(first, last), high, weight: ir.and(centred, FULL_WEIGHT - 1) };
  }

  private byFormat(narrow: readonly Format[], visit: (format: Format) => void): void {
    const { ir } = this;
    const offer = (format: Format): void => ir.when(this.has(format.flag), () => visit(format));
    offer(WORDS);
    ir.when(this.has("narrow"), () => narrow.forEach(offer));
  }

  private offsetOf(column: Value, row: Value): Value {
    const { ir, image, layer } = this;
    const rows = layer.constant === 0n ? row : ir.add(ir.mul(layer, image.get("height")), row);
    return ir.add(ir.intrinsic(i32, "amdgcn.mul.u24", rows, this.pitch), ir.shl(column, this.texelShift));
  }

  private load({ channel }: Format, offset: Value): Value[] {
    const { ir, channels } = this;
    const bits = channel.bits * channels;
    const type = bits > 32 ? vector(i32, bits / 32) : int(bits);
    const words = ir.unpack(ir.load(type, ir.offset(this.start, ir.resize(offset, i64))), bits > 32 ? i32 : type);
    const inWord = Math.min(channels, 32 / channel.bits);
    const field = (word: Value, at: number): Value =>
      ir.resize(ir.resize(ir.lshr(word, at * channel.bits), channel), i32);
    return words.flatMap((word) => Array.from({ length: inWord }, (_, at) => field(word, at)));
  }
}

/** Clamps between zero and `most`, scales and rounds down. NaN counts as zero. */
function toUnsigned(ir: Builder, value: Value, most: number, scale: number): Value {
  const clamped = ir.intrinsic(f32, "amdgcn.fmed3", value, literal(f32, 0), literal(f32, most));
  return ir.cast("fptoui", ir.binary("fmul", clamped, literal(f32, scale)), i32);
}
