// tex and tld4: from an instruction's operands to a call of the sampler.
import { constant, f32, i32, type Value, vector } from "../../llvm/ir/values.js";
import { literal } from "../float/operations.js";
import type { InstructionContext } from "../instruction-context.js";
import { packOffsets, projectOnCube } from "./coordinates.js";
import { type ChannelCount, CUBE, type Descriptor } from "./descriptor.js";
import { sampleWithGradients } from "./gradients.js";
import { coordinatesOf, imageOf } from "./operands.js";
import { fetch, fetchLevel, gather, sampleLayer, sampleVolume } from "./sampler.js";
import { ShortCuts } from "./short-cuts.js";
import { TEXEL } from "./texels.js";

const ZERO = constant(i32, 0);
const CUBE_FACES = 6;
/** Without `.level` the bias does not count, but the least level does. */
const FINEST = literal(f32, -Infinity);

export function lookUp(context: InstructionContext): Value {
  const { ir, fn, modifiers } = context;
  const image = imageOf(context);
  const lod = modifiers.mipmap === "level" ? context.b : undefined;
  const offsets = offsetsOf(context, modifiers.mipmap === "grad" ? 3 : lod ? 2 : 1);
  // With gradients, NVIDIA's GPUs read the coordinates as floats whatever their type.
  if (modifiers.ctype === "s32" && modifiers.mipmap !== "grad") return fetchTexel(context, image, offsets, lod);
  const sampler = modifiers.geometry === "3d" ? sampleVolume : sampleLayer;
  if (modifiers.mipmap === "grad")
    return sampleWithGradients(context, image, pointOf(context), (point, level) =>
      sampler.call(ir, fn.environment, [...placeOf(context, image, offsets, point), level]),
    );
  const place = placeOf(context, image, offsets);
  const sample = (): Value => sampler.call(ir, fn.environment, [...place, lod ?? FINEST]);
  const [, dimensions, u, v, layer] = place;
  if (dimensions?.constant !== 2n || offsets.length > 0 || !u || !v || !layer) return sample();
  return new ShortCuts(image, channelsRead(context), [u, v], layer).lookUp(sample);
}

export function gatherQuad(context: InstructionContext): Value {
  const channel = constant(i32, "rgba".indexOf(context.modifiers.channel ?? ""));
  return gather.call(context.ir, context.fn.environment, [
    ...placeOf(context, imageOf(context), offsetsOf(context, 1)),
    channel,
  ]);
}

/** A depth to compare may follow them. CUDA cannot turn the comparison on, so NVIDIA's GPUs ignore it too. */
function offsetsOf(context: InstructionContext, index: number): Value[] {
  if (!context.has(index)) return [];
  if (context.modifiers.geometry?.endsWith("cube")) context.refuse("with an offset");
  return context.values(index).slice(0, 3);
}

function pointOf(context: InstructionContext): readonly Value[] {
  return coordinatesOf(context).axes.map((axis) => context.ir.bitcast(axis, f32));
}

/** The arguments that the sampler's routines share. */
function placeOf(
  context: InstructionContext,
  image: Descriptor,
  offsets: readonly Value[],
  point = pointOf(context),
): Value[] {
  const { ir } = context;
  const { layer } = coordinatesOf(context);
  const [u = constant(f32, 0), v, w] = point;
  const clamped = (layers: Value): Value => (layer ? ir.min(layer, ir.sub(layers, 1)) : ZERO);
  const place = (dimensions: number, ...coordinates: Value[]): Value[] => [
    image.pointer,
    constant(i32, dimensions),
    ...coordinates,
    packOffsets(ir, offsets),
  ];
  // A plain 1D array is a 2D one, sampled along its upper edge; a layer is sampled along its middle.
  if (!v) return place(layer ? 1 : 2, u, literal(f32, layer ? 0.5 : 0), clamped(image.get("depth")));
  if (!w) return place(2, u, v, clamped(image.get("depth")));
  if (context.modifiers.geometry === "3d") return place(3, u, v, ir.bits(w));
  const [face, ...onFace] = projectOnCube(ir, u, v, w);
  const cube = clamped(ir.binary("udiv", image.get("depth"), CUBE_FACES));
  return place(CUBE, ...onFace, ir.add(face, ir.mul(cube, CUBE_FACES)));
}

function fetchTexel(
  context: InstructionContext,
  image: Descriptor,
  offsets: readonly Value[],
  level: Value | undefined,
): Value {
  const { ir, fn, modifiers } = context;
  const { layer, sample, axes } = coordinatesOf(context);
  const moved = axes.map((axis, at) => ir.add(axis, ir.ashr(ir.shl(offsets[at] ?? ZERO, 28), 28)));
  const [x = ZERO, y = ZERO, z = layer ?? ZERO] = moved;
  const place = [image.pointer, constant(i32, axes.length), x, y, z];
  if (level) return fetchLevel.call(ir, fn.environment, [...place, level]);
  const general = (): Value => fetch.call(ir, fn.environment, place);
  // CUDA's arrays have one sample in a texel.
  if (sample) return ir.choose(ir.icmp("eq", sample, 0), TEXEL, general, () => constant(TEXEL, 0));
  if (modifiers.geometry !== "1d") return general();

  // tex1Dfetch of 32-bit channels is a plain load.
  const channels = channelsRead(context);
  const direct = (): Value => {
    const words = ir.unpack(ir.load(vector(i32, channels), image.texel(image.start, x)), i32);
    return ir.pack([...words, ZERO, ZERO, ZERO].slice(0, 4));
  };
  return ir.choose(ir.icmp("ult", x, image.get(`direct${channels}`)), TEXEL, direct, general);
}

/** Rounded up to a number that a texel can have. */
function channelsRead({ fn, instruction, type }: InstructionContext): ChannelCount {
  const [destination] = instruction.destinations;
  const registers = destination?.kind === "vector" ? destination.elements : [];
  const count = (registers.findLastIndex((each) => fn.mir.defUse.isRead(each)) + 1) * type.lanes;
  return count > 2 ? 4 : count > 1 ? 2 : 1;
}
