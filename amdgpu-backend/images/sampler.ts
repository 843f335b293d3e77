// The texture unit, as routines. Each takes a descriptor and the dimensions that the instruction expects of it, and
// gives zeros if those differ.
import { fabs } from "../idioms/floats.js";
import type { Builder } from "../ir/builder.js";
import { constant, f32, i32, POINTERS, TRUE, type Value } from "../ir/values.js";
import type { Environment } from "../lowering/environment.js";
import { routine, type Routine } from "../lowering/routines.js";
import { FULL_WEIGHT, locate, toFixed, WEIGHT_BITS, type Span } from "./coordinates.js";
import { Descriptor, type Level } from "./descriptor.js";
import { Blend, quadWeights, scaleWeight, type Tap } from "./filter.js";
import { Channel, CHANNELS, readTexel, TEXEL } from "./texels.js";

const ZEROS = (): Value => constant(TEXEL, 0);

/** The descriptor, its dimensions, two coordinates, a third or a layer, and offsets. */
const LOOKUP = [POINTERS.const, i32, f32, f32, i32, i32] as const;

interface Lookup {
  readonly u: Value;
  readonly v: Value;
  readonly third: Value;
  readonly offsets: Value;
}

/** Integer coordinates name one texel, whatever the sampling modes say. */
export const fetch = routine("fetch", TEXEL, [POINTERS.const, i32, i32, i32, i32, i32], (ir, args, environment) => {
  const [pointer, dimensions, x, y, z, index] = args;
  const image = new Descriptor(ir, pointer);
  const read = (): Value => {
    const level = image.level(index);
    const isInside = ir.and(
      ir.and(ir.icmp("ult", x, level.width), ir.icmp("ult", y, level.height)),
      ir.icmp("ult", z, level.depth),
    );
    return ir.choose(
      isInside,
      TEXEL,
      () => readTexel(image, environment, image.texel(image.row(level, y, z), x)),
      ZEROS,
    );
  };
  return ir.choose(
    ir.and(image.is("dimensions", dimensions), ir.icmp("ult", index, image.get("levels"))),
    TEXEL,
    read,
    ZEROS,
  );
});

/** Its last argument is the channel. */
export const gather = routine("gather", TEXEL, [...LOOKUP, i32], (ir, args, environment) => {
  const [pointer, dimensions, u, v, third, offsets, index] = args;
  const image = new Descriptor(ir, pointer);
  const channel = new Channel(image, index);
  const read = (): Value => {
    const level = image.base;
    const [x, y] = locateInSlice(image, level, { u, v, third, offsets }, TRUE);
    const texels = quad(image, level, x, y, third);
    return ir.pack(
      channel.read(
        environment,
        [2, 3, 1, 0].flatMap((corner) => texels[corner] ?? []),
      ),
    );
  };
  return ir.choose(ir.and(image.is("dimensions", dimensions), channel.exists), TEXEL, read, ZEROS);
});

/** The last argument of these is the level of detail. */
export const sampleLayer = sampler("sample_layer", false);
export const sampleVolume = sampler("sample_volume", true);

function sampler(name: string, isVolume: boolean): Routine {
  return routine(name, TEXEL, [...LOOKUP, f32], (ir, args, environment) => {
    const [pointer, dimensions, u, v, third, offsets, lod] = args;
    const image = new Descriptor(ir, pointer);
    const read = (): Value => sample(image, environment, { u, v, third, offsets }, detailOf(image, lod), isVolume);
    return ir.choose(image.is("dimensions", dimensions), TEXEL, read, ZEROS);
  });
}

/** A level and the next one's weight, in fixed point. */
function detailOf(image: Descriptor, lod: Value): Value {
  const { ir } = image;
  const magnitude = toFixed(ir, fabs(ir, lod), constant(i32, WEIGHT_BITS));
  const biased = ir.add(ir.select(ir.fcmp("olt", lod, 0), ir.sub(0, magnitude), magnitude), image.get("lodBias"));
  const detail = ir.min(ir.max(biased, image.get("minLod"), true), image.get("maxLod"), true);
  return ir.select(image.is("blendsLevels"), detail, ir.and(ir.add(detail, FULL_WEIGHT / 2), -FULL_WEIGHT));
}

/** Each turn of its loop takes four texels from one slice of one level. */
function sample(image: Descriptor, environment: Environment, lookup: Lookup, detail: Value, isVolume: boolean): Value {
  const { ir } = image;
  const channels = CHANNELS.map((index) => new Channel(image, constant(i32, index)));
  const blends = channels.map((channel) => new Blend(ir, environment, channel));
  const isFiltered = ir.or(image.is("blendsTexels"), image.is("blendsLevels"));
  const levelWeight = ir.and(detail, FULL_WEIGHT - 1);
  const [turn, nearest] = [ir.cell(i32, constant(i32, 0)), ir.cell(POINTERS.global)];

  ir.repeatUntil(() => {
    const [isFarSlice, isFarLevel] = [ir.icmp("ne", ir.and(turn.get(), 1), 0), ir.icmp("uge", turn.get(), 2)];
    const level = image.level(ir.add(ir.lshr(detail, WEIGHT_BITS), ir.lshr(turn.get(), 1)));
    const [x, y] = locateInSlice(image, level, lookup, image.is("blendsTexels"));
    const z = isVolume
      ? locateSlice(image, level, lookup)
      : { low: lookup.third, high: lookup.third, weight: constant(i32, 0) };
    const texels = quad(image, level, x, y, ir.select(isFarSlice, z.high, z.low));
    nearest.set(texels[0] ?? image.border);
    ir.when(isFiltered, () => {
      const ofLevel = ir.select(isFarLevel, levelWeight, ir.sub(FULL_WEIGHT, levelWeight));
      const ofNearSlice = scaleWeight(ir, ofLevel, ir.sub(FULL_WEIGHT, z.weight));
      const taps = weigh(ir, texels, ir.select(isFarSlice, ir.sub(ofLevel, ofNearSlice), ofNearSlice), x, y);
      channels.forEach((channel, index) => ir.when(channel.exists, () => blends[index]?.add(taps)));
    });
    const hasSliceLeft = ir.and(ir.not(isFarSlice), ir.icmp("ne", z.weight, 0));
    turn.set(ir.add(ir.select(hasSliceLeft, turn.get(), ir.or(turn.get(), 1)), 1));
    return ir.icmp("uge", turn.get(), ir.select(ir.icmp("eq", levelWeight, 0), 2, 4));
  });

  const finish = (channel: Channel, blend: Blend | undefined): Value =>
    ir.choose(
      channel.exists,
      i32,
      () => blend?.finish() ?? constant(i32, 0),
      () => constant(i32, 0),
    );
  const filtered = (): Value => ir.pack(channels.map((channel, index) => finish(channel, blends[index])));
  return ir.choose(isFiltered, TEXEL, filtered, () => readTexel(image, environment, nearest.get()));
}

function locateInSlice(image: Descriptor, level: Level, { u, v, offsets }: Lookup, blends: Value): [Span, Span] {
  return [
    locate(image, level, { name: "width", coordinate: u, offsets, blends }),
    locate(image, level, { name: "height", coordinate: v, offsets, blends }),
  ];
}

function locateSlice(image: Descriptor, level: Level, { third, offsets }: Lookup): Span {
  const coordinate = image.ir.bitcast(third, f32);
  return locate(image, level, { name: "depth", coordinate, offsets, blends: image.is("blendsTexels") });
}

/** The addresses of four texels, the first row first. */
function quad(image: Descriptor, level: Level, x: Span, y: Span, slice: Value): Value[] {
  const { ir } = image;
  return [y.low, y.high].flatMap((line) => {
    const row = image.row(level, line, slice);
    return [x.low, x.high].map((column) => {
      const isBorder = ir.icmp("slt", ir.or(ir.or(line, slice), column), 0);
      return ir.select(isBorder, image.border, image.texel(row, column));
    });
  });
}

function weigh(ir: Builder, texels: readonly Value[], total: Value, x: Span, y: Span): Tap[] {
  const [reachesX, reachesY] = [ir.icmp("ne", x.weight, 0), ir.icmp("ne", y.weight, 0)];
  const touched = [TRUE, reachesX, reachesY, ir.and(reachesX, reachesY)];
  const weights = quadWeights(ir, total, x.weight, y.weight);
  return texels.map((texel, at) => ({ texel, weight: weights[at] ?? total, isTouched: touched[at] ?? TRUE }));
}
