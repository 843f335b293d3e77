// The texture unit, as routines. Each takes a descriptor and the dimensions that the instruction expects of it, and
// gives zeros if those differ.
import type { Builder } from "../../llvm/ir/builder.js";
import type { StackSlot } from "../../llvm/ir/function-text.js";
import { constant, f32, i32, POINTERS, TRUE, type Value } from "../../llvm/ir/values.js";
import type { Environment } from "../abi/environment.js";
import { fabs } from "../float/operations.js";
import { routine, type Routine } from "../routines.js";
import { clampIndex, FULL_WEIGHT, locate, type Span, toFixed, WEIGHT_BITS } from "./coordinates.js";
import { Descriptor, type Level } from "./descriptor.js";
import { Blend, quadWeights, scaleWeight, type Tap } from "./filter.js";
import { Channel, mapChannels, readTexel, TEXEL } from "./texels.js";

const NONE = constant(i32, 0);
const ZEROS = (): Value => constant(TEXEL, 0);

/** The descriptor, its dimensions, two coordinates, a third or a layer, and offsets. */
const LOOKUP = [POINTERS.const, i32, f32, f32, i32, i32] as const;

interface Lookup {
  readonly u: Value;
  readonly v: Value;
  readonly third: Value;
  readonly offsets: Value;
}

/** Four texels of one slice of one level, which the filter takes in one turn. */
interface Footprint {
  readonly texels: readonly Value[];
  /** The weight of all four, and how far the lookup lies toward the second column and row. */
  readonly total: Value;
  readonly x: Value;
  readonly y: Value;
  /** Zero after the last. */
  readonly nextTurn: Value;
}

/** Integer coordinates name one texel, whatever the sampling modes say. Outside the image there are zeros. */
export const fetch = routine("fetch", TEXEL, [POINTERS.const, i32, i32, i32, i32], (ir, args, environment) => {
  const [pointer, dimensions, x, y, z] = args;
  const image = new Descriptor(ir, pointer);
  const level = image.base;
  const tests = [ir.icmp("ult", x, level.width), ir.icmp("ult", y, level.height), ir.icmp("ult", z, level.depth)];
  const isInside = tests.reduce((all, test) => ir.and(all, test), image.is("dimensions", dimensions));
  return ir.choose(isInside, TEXEL, () => readTexel(image, environment, image.texel(image.row(level, y, z), x)), ZEROS);
});

/** With a level as the last argument, the coordinates are clamped instead. */
export const fetchLevel = routine(
  "fetch_level",
  TEXEL,
  [POINTERS.const, i32, i32, i32, i32, i32],
  (ir, args, environment) => {
    const [pointer, dimensions, x, y, z, index] = args;
    const image = new Descriptor(ir, pointer);
    const read = (): Value => {
      const level = image.level(index);
      const layer = ir.min(z, ir.sub(level.depth, 1));
      const slice = ir.select(ir.icmp("eq", dimensions, 3), clampIndex(ir, z, level.depth), layer);
      const row = image.row(level, clampIndex(ir, y, level.height), slice);
      return readTexel(image, environment, image.texel(row, clampIndex(ir, x, level.width)));
    };
    const exists = ir.and(image.is("dimensions", dimensions), ir.icmp("ult", index, image.get("levels")));
    return ir.choose(exists, TEXEL, read, ZEROS);
  },
);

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

function sample(image: Descriptor, environment: Environment, lookup: Lookup, detail: Value, isVolume: boolean): Value {
  const { ir } = image;
  const isFiltered = ir.or(image.is("blendsTexels"), image.is("blendsLevels"));
  const turn = ir.stackSlot(i32);
  // Most lookups take one turn, which then serves every channel.
  const kept = { turn: ir.stackSlot(i32, constant(i32, -1)), fields: [] as StackSlot[] };
  const footprint = (): Footprint => {
    ir.when(ir.icmp("ne", turn.get(), kept.turn.get()), () => {
      const { texels, ...rest } = footprintOf(image, lookup, detail, turn.get(), isVolume);
      kept.fields = [rest.total, rest.x, rest.y, rest.nextTurn, ...texels].map((field) => {
        const stackSlot = ir.stackSlot(field.type);
        stackSlot.set(field);
        return stackSlot;
      });
      kept.turn.set(turn.get());
    });
    const [total = NONE, x = NONE, y = NONE, nextTurn = NONE, ...texels] = kept.fields.map((field) => field.get());
    return { total, x, y, nextTurn, texels };
  };
  return mapChannels(image, (channel) => {
    const blend = new Blend(ir, environment, channel);
    const nearest = ir.stackSlot(POINTERS.global);
    turn.set(constant(i32, 0));
    ir.repeatUntil(() => {
      const current = footprint();
      nearest.set(current.texels[0] ?? image.border);
      ir.when(isFiltered, () => blend.add(tapsOf(ir, current)));
      turn.set(current.nextTurn);
      return ir.icmp("eq", current.nextTurn, 0);
    });
    const unfiltered = (): Value => channel.read(environment, [nearest.get()])[0] ?? NONE;
    return ir.choose(isFiltered, i32, () => blend.finish(), unfiltered);
  });
}

/** Bit 0 of `turn` chooses the farther slice, and bit 1 the coarser level. */
function footprintOf(image: Descriptor, lookup: Lookup, detail: Value, turn: Value, isVolume: boolean): Footprint {
  const { ir } = image;
  const [isFar, isCoarse] = [ir.icmp("ne", ir.and(turn, 1), 0), ir.icmp("uge", turn, 2)];
  const level = image.level(ir.add(ir.lshr(detail, WEIGHT_BITS), ir.lshr(turn, 1)));
  const [x, y] = locateInSlice(image, level, lookup, image.is("blendsTexels"));
  const z = isVolume ? locateSlice(image, level, lookup) : { low: lookup.third, high: lookup.third, weight: NONE };

  const coarse = ir.and(detail, FULL_WEIGHT - 1);
  const ofLevel = ir.select(isCoarse, coarse, ir.sub(FULL_WEIGHT, coarse));
  const near = scaleWeight(ir, ofLevel, ir.sub(FULL_WEIGHT, z.weight));
  const nextLevel = ir.select(ir.or(isCoarse, ir.icmp("eq", coarse, 0)), 0, 2);
  return {
    texels: quad(image, level, x, y, ir.select(isFar, z.high, z.low)),
    total: ir.select(isFar, ir.sub(ofLevel, near), near),
    x: x.weight,
    y: y.weight,
    nextTurn: ir.select(ir.or(isFar, ir.icmp("eq", z.weight, 0)), nextLevel, ir.or(turn, 1)),
  };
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

function tapsOf(ir: Builder, { texels, total, x, y }: Footprint): Tap[] {
  const [reachesX, reachesY] = [ir.icmp("ne", x, 0), ir.icmp("ne", y, 0)];
  const touched = [TRUE, reachesX, reachesY, ir.and(reachesX, reachesY)];
  const weights = quadWeights(ir, total, x, y);
  return texels.map((texel, at) => ({ texel, weight: weights[at] ?? total, isTouched: touched[at] ?? TRUE }));
}
