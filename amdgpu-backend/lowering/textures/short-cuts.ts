// The usual 2D lookups, inline and in a tenth of the sampler's instructions. The shim marks in each descriptor which of
// them apply, and the chip converts the texels' format as it loads them. They give the sampler's results, but for the last
// bits of a blend of floats or halves.
// Each choice is a branch with no second arm, which costs two instructions where the descriptor is uniform.
import { at, range } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { f16, f32, i32, poison, type Value, vector } from "../../llvm/ir/values.js";
import { kernelContext } from "../device-runtime/fields.js";
import { narrowToF16, widen } from "../float/formats.js";
import { literal } from "../float/operations.js";
import { FULL_WEIGHT, POSITION_BITS } from "./coordinates.js";
import { type ChannelCount, type Descriptor, SHORT_CUTS_OFFSET } from "./descriptor.js";
import * as exact from "./exact-floats.js";
import { TEXEL } from "./texels.js";

/** docs/store-format.md, "Short cuts". The places of words in its two halves, of which some are pairs for x and y. */
const [ROW_TEXELS, FLAGS, EXTENT] = [4, 5, 6];
const [LAST, LEAST, MOST, WEIGHT_SCALE, BIAS] = [0, 2, 4, 6, 7];
const BITS = [
  ...(["nearestWrapped", "endsAfterWrapped", "linear", "linearWrapped", "linearBounded", "toFraction"] as const),
  ...(["endsAfterLinear", "toHalf", "nearest", "inside", "edges", "normalized", "wrapsX", "wrapsY"] as const),
];
type Flag = (typeof BITS)[number];

const AXES = [0, 1];

export class ShortCuts {
  private readonly ir: Builder;
  private readonly words: readonly Value[];

  /** Only the first `channels` of the result are read. */
  constructor(
    private readonly image: Descriptor,
    private readonly channels: ChannelCount,
    private readonly coordinates: readonly Value[],
    private readonly layer: Value,
  ) {
    this.ir = image.ir;
    this.words = this.readHalf(0);
  }

  /** `sample` is the way for whatever these cannot do. */
  lookUp(sample: () => Value): Value {
    const { ir } = this;
    const result = ir.stackSlot(TEXEL);
    const give = (channels: readonly Value[]): void =>
      result.set(ir.bitcast(ir.pack(range(4).map((index) => channels[index] ?? poison(f32))), TEXEL));
    const given = (): Value[] => ir.unpack(result.get(), f32).slice(0, this.channels);
    const wrappedTexel = (axis: number): Value => exact.fractionOf(ir, this.wrapped(axis), this.extent(axis));
    result.set(poison(TEXEL));
    this.when("nearestWrapped", () => give(this.load(AXES.map(wrappedTexel))));
    this.unless("endsAfterWrapped", () => {
      this.when("linear", () => {
        give(this.blendFour());
        this.when("toFraction", () => give(given().map((blend) => exact.toFraction(ir, blend))));
      });
      this.unless("endsAfterLinear", () => {
        this.when("toHalf", () => give(given().map((blend) => widen(ir, ir.bitcast(narrowToF16(ir, blend), f16)))));
        this.when("nearest", () => give(this.load(this.locate(0))));
        this.unless("edges", () => {
          const isDone = AXES.reduce((all, axis) => ir.and(all, this.isInside(axis)), this.has("inside"));
          ir.when(ir.not(isDone), () => result.set(sample()));
        });
      });
    });
    return result.get();
  }

  /** Eight words are one scalar load. */
  private readHalf(half: number): Value[] {
    const { ir, image } = this;
    return ir.unpack(kernelContext(ir, image.pointer, [SHORT_CUTS_OFFSET + 32 * half, vector(i32, 8)]), i32);
  }

  private has(flag: Flag): Value {
    return this.ir.icmp("ne", this.ir.and(at(this.words, FLAGS), 2 ** BITS.indexOf(flag)), 0);
  }

  private when(flag: Flag, emit: () => void): void {
    this.ir.when(this.has(flag), emit);
  }

  private unless(flag: Flag, emit: () => void): void {
    this.ir.when(this.ir.not(this.has(flag)), emit);
  }

  /** For each axis `usual`, or `instead` if the flag is set. */
  private choose(usual: readonly Value[], flag: Flag, instead: () => readonly Value[]): Value[] {
    const slots = AXES.map(() => this.ir.stackSlot(i32));
    const set = (values: readonly Value[]): void => slots.forEach((slot, axis) => slot.set(at(values, axis)));
    set(usual);
    this.when(flag, () => set(instead()));
    return slots.map((slot) => slot.get());
  }

  private extent(axis: number): Value {
    return at(this.words, EXTENT + axis);
  }

  private rounded(axis: number): Value {
    return exact.toFixedPoint(this.ir, at(this.coordinates, axis));
  }

  private wrapped(axis: number): Value {
    return this.ir.intrinsic(f32, "amdgcn.fract", this.rounded(axis));
  }

  /** Distances from the near edges, in texels or with a position's bits of fraction. They are never negative. */
  private locate(bits: number): Value[] {
    const { ir } = this;
    const plain = (axis: number): Value =>
      exact.toUnsigned(ir, exact.clamped(ir, at(this.coordinates, axis), ir.bitcast(this.extent(axis), f32)), bits);
    const normalized = (axis: number): Value => {
      const fraction = ir.select(this.has(axis ? "wrapsY" : "wrapsX"), this.wrapped(axis), this.rounded(axis));
      // A linear texture's extent has a weight's bits, which is one fewer.
      const scale = ir.shl(this.extent(axis), Math.sign(bits));
      return exact.fractionOf(ir, exact.clamped(ir, fraction, literal(f32, 1 - 2 ** -24)), scale);
    };
    return this.choose(AXES.map(plain), "normalized", () => AXES.map(normalized));
  }

  /** Whether no address mode can matter. The margin allows for the rounding of a normalised coordinate. */
  private isInside(axis: number): Value {
    const { ir, image } = this;
    const [coordinate, size] = [at(this.coordinates, axis), image.get(axis ? "height" : "width")];
    const extent = ir.cast("uitofp", size, f32);
    const position = ir.select(image.is("isNormalized"), ir.binary("fmul", coordinate, extent), coordinate);
    const margin = ir.select(image.is("blendsTexels"), literal(f32, 0.5 + 2 ** -7), 0);
    return ir.and(ir.fcmp("oge", position, margin), ir.fcmp("olt", position, ir.binary("fsub", extent, margin)));
  }

  private blendFour(): Value[] {
    const { ir } = this;
    const words = this.readHalf(1);
    const spans = this.centre(words).map((position, axis) => exact.spanOf(ir, position, at(words, LAST + axis)));
    const [columns, rows] = [at(spans, 0), at(spans, 1)];
    const texels = [rows.low, rows.high].flatMap((y) => [columns.low, columns.high].map((x) => this.load([x, y])));
    const [scale, bias] = [ir.bitcast(at(words, WEIGHT_SCALE), f32), ir.bitcast(at(words, BIAS), f32)];
    const weights = exact.quadWeights(ir, columns.weight, rows.weight, scale);
    return range(this.channels).map((channel) =>
      texels.reduce((sum, texel, tap) => addTap(ir, at(texel, channel), at(weights, tap), sum), bias),
    );
  }

  /** Distances from the centre of the first texel, rounded to a weight's bits. */
  private centre(words: readonly Value[]): Value[] {
    const { ir } = this;
    const wrapped = (axis: number): Value =>
      exact.fractionOf(ir, this.wrapped(axis), this.extent(axis), (1 - FULL_WEIGHT) / 2);
    const bounded = (position: Value, axis: number): Value => {
      const free = ir.ashr(ir.sub(position, FULL_WEIGHT - 1), 1);
      return ir.min(ir.max(free, at(words, LEAST + axis), true), at(words, MOST + axis), true);
    };
    const ifWrapped = this.choose([poison(i32), poison(i32)], "linearWrapped", () => AXES.map(wrapped));
    return this.choose(ifWrapped, "linearBounded", () => this.locate(POSITION_BITS).map(bounded));
  }

  /** An integer's bits come as a float too. */
  private load(texel: readonly Value[]): Value[] {
    const { ir, image, layer, channels, words } = this;
    const row = layer.constant === 0n ? at(texel, 1) : ir.add(ir.mul(layer, image.get("height")), at(texel, 1));
    const index = ir.add(ir.intrinsic(i32, "amdgcn.mul.u24", row, at(words, ROW_TEXELS)), at(texel, 0));
    const [type, buffer] = [channels > 1 ? vector(f32, channels) : f32, ir.pack(words.slice(0, ROW_TEXELS))];
    return ir.unpack(ir.intrinsic(type, "amdgcn.struct.buffer.load.format", buffer, index, 0, 0, 0), f32);
  }
}

/** In the legacy product, zero times infinity is zero, so a texel with no weight does not count. */
function addTap(ir: Builder, texel: Value, weight: Value, sum: Value): Value {
  if (ir.target.rdna >= 2) return ir.intrinsic(f32, "amdgcn.fma.legacy", texel, weight, sum);
  return ir.binary("fadd", ir.intrinsic(f32, "amdgcn.fmul.legacy", texel, weight), sum);
}
