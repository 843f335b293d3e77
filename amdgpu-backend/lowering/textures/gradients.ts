// tex.grad: from the gradients of the coordinates to a level of detail, by the estimates that NVIDIA's hardware was
// measured to use.
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, FALSE, type Value } from "../../llvm/ir/values.js";
import { copySign, eachElement, extreme, fabs, fma, literal, one } from "../float/operations.js";
import type { InstructionContext } from "../instruction-context.js";
import type { Descriptor } from "./descriptor.js";
import { TEXEL } from "./texels.js";

type Vector = readonly Value[];

const ZERO = literal(f32, 0);
/** A vector's length is the sum of its components in these parts, the largest first. */
const LENGTH_PARTS = [1, 11 / 32, 1 / 4];
/** Nearly the inverse of the root of two, which makes a diagonal of the pixel as long as a side. */
const DIAGONAL = 11 / 16;
const SIZES = ["width", "height", "depth"] as const;

const combine = (a: Vector, b: Vector, operation: (a: Value, b: Value) => Value): Vector =>
  a.map((each, axis) => operation(each, b[axis] ?? ZERO));

/** An anisotropic filter averages several samples of a finer level, along the direction in which texels pass fastest. */
export function sampleWithGradients(
  context: InstructionContext,
  image: Descriptor,
  point: Vector,
  sample: (point: Vector, lod: Value) => Value,
): Value {
  const { ir, modifiers } = context;
  const max = (a: Value, b: Value): Value => extreme(ir, "max", a, b);
  const log2 = (value: Value): Value => ir.intrinsic(f32, "log2", value);
  const [alongX = [], alongY = []] = [1, 2].map((index) => context.values(index).slice(0, point.length));
  let { anisotropy } = image;
  const inTexels = (step: Vector): Vector => {
    const { moved, leavesFace } = modifiers.geometry?.endsWith("cube")
      ? stepOnCube(ir, point, step)
      : { moved: step, leavesFace: FALSE };
    anisotropy = ir.select(leavesFace, 1, anisotropy);
    const size = (axis: number): Value => ir.select(image.is("isNormalized"), image.get(SIZES[axis] ?? "width"), 1);
    return moved.map((each, axis) => ir.binary("fmul", each, ir.cast("uitofp", size(axis), f32)));
  };
  const [x, y] = [inTexels(alongX), inTexels(alongY)];
  const steps = directions(ir, alongX, alongY);
  const lengths = directions(ir, x, y).map((each) => lengthOf(ir, each));
  const major = lengths.reduce(max);
  if (modifiers.geometry === "3d" || modifiers.geometry === "a1d") return sample(point, log2(major));

  const product = (a = ZERO, b = ZERO): Value => ir.binary("fmul", a, b);
  const area = fabs(ir, ir.binary("fsub", product(x[0], y[1]), product(x[1], y[0])));
  const least = ir.binary("fdiv", major, ir.cast("uitofp", anisotropy, f32));
  const minor = extreme(ir, "min", max(ir.binary("fdiv", area, major), least), major);
  const count = ir.intrinsic(f32, "ceil", max(ir.binary("fdiv", major, minor), one(f32)));
  const longest = steps.reduce((best, step, at) =>
    combine(step, best, (a, b) => ir.select(ir.fcmp("oeq", lengths[at] ?? ZERO, major), a, b)),
  );
  return average(ir, count, (share) =>
    sample(
      combine(point, longest, (at, step) => ir.select(ir.fcmp("oeq", share, 0), at, fma(ir, share, step, at))),
      log2(minor),
    ),
  );
}

/** The sides of a pixel, and its diagonals. */
function directions(ir: Builder, x: Vector, y: Vector): Vector[] {
  const diagonal = (operation: "fadd" | "fsub"): Vector =>
    combine(x, y, (a, b) => ir.binary("fmul", ir.binary(operation, a, b), literal(f32, DIAGONAL)));
  return [x, y, diagonal("fadd"), diagonal("fsub")];
}

function lengthOf(ir: Builder, vector: Vector): Value {
  let sorted: Value[] = [];
  for (const component of vector) {
    let rest = fabs(ir, component);
    sorted = sorted.map((each) => {
      const larger = extreme(ir, "max", each, rest);
      rest = extreme(ir, "min", each, rest);
      return larger;
    });
    sorted.push(rest);
  }
  return sorted.reduce((sum, each, at) => fma(ir, each, literal(f32, LENGTH_PARTS[at] ?? 0), sum));
}

/** How far a step in direction moves a point over its face, in faces. A step round an edge goes on in the same plane. */
function stepOnCube(ir: Builder, point: Vector, step: Vector): { moved: Vector; leavesFace: Value } {
  const largest = (vector: Vector): Value =>
    vector.map((each) => fabs(ir, each)).reduce((a, b) => extreme(ir, "max", a, b));
  const onCube = (vector: Vector): Vector => vector.map((each) => ir.binary("fdiv", each, largest(vector)));
  const isMajor = (axis: number): Value => ir.fcmp("oeq", fabs(ir, point[axis] ?? ZERO), largest(point));
  const [isY, isZ] = [isMajor(1), isMajor(2)];
  const majorFirst = ([x = ZERO, y = ZERO, z = ZERO]: Vector): [Value, Value, Value] => [
    ir.select(isZ, z, ir.select(isY, y, x)),
    ir.select(ir.or(isZ, isY), x, y),
    ir.select(isZ, y, z),
  ];
  const from = majorFirst(onCube(point));
  const to = majorFirst(onCube(combine(point, step, (a, b) => ir.binary("fadd", a, b))));
  const beyond = ir.binary("fsub", to[0], from[0]);
  const isFirstEdge = ir.fcmp("oge", fabs(ir, to[1]), fabs(ir, to[2]));
  const moved = combine(to.slice(1), from.slice(1), (end, start) => {
    const crosses = end === to[1] ? isFirstEdge : ir.not(isFirstEdge);
    const unfolded = ir.binary("fadd", end, ir.select(crosses, copySign(ir, beyond, end), ZERO));
    return ir.binary("fmul", ir.binary("fsub", unfolded, start), literal(f32, 0.5));
  });
  return { moved, leavesFace: ir.fcmp("ogt", fabs(ir, beyond), literal(f32, 2 ** -20)) };
}

/** Of samples spread evenly from -1/2 to 1/2. A single one is kept as it is, since it may hold integers. */
function average(ir: Builder, count: Value, sample: (share: Value) => Value): Value {
  const [taken, mean] = [ir.stackSlot(f32), ir.stackSlot(TEXEL)];
  taken.set(ZERO);
  mean.set(constant(TEXEL, 0));
  ir.repeatUntil(() => {
    const middle = ir.binary("fadd", taken.get(), literal(f32, 0.5));
    const texel = sample(ir.binary("fsub", ir.binary("fdiv", middle, count), literal(f32, 0.5)));
    const add = (sum: Value, channel: Value): Value =>
      ir.bits(ir.binary("fadd", ir.bitcast(sum, f32), ir.binary("fdiv", ir.bitcast(channel, f32), count)));
    mean.set(ir.select(ir.fcmp("oeq", count, 1), texel, eachElement(ir, [mean.get(), texel], add)));
    taken.set(ir.binary("fadd", taken.get(), one(f32)));
    return ir.fcmp("oge", taken.get(), count);
  });
  return mean.get();
}
