// PTX ISA, "Matrix Shape": the sizes of the matrices that a warp multiplies, and how many registers hold them.
import { typeNamed } from "./types.js";

export interface Shape {
  readonly m: number;
  readonly n: number;
  readonly k: number;
}

const shapes = new Map<string, Shape>();

/** From a modifier such as `m16n8k16`. */
export function parseShape(modifier = ""): Shape {
  let shape = shapes.get(modifier);
  if (!shape) {
    const [m = 0, n = 0, k = 0] = Int32Array.from(modifier.slice(1).split(/[nk]/), Number);
    shapes.set(modifier, (shape = { m, n, k }));
  }
  return shape;
}

/** How many registers each of a warp's 32 threads needs for its share of `elements`. */
export function registersFor(elements: number, type: string | undefined): number {
  const { bits } = typeNamed(type);
  return (elements * bits) / 32 / Math.max(bits, 32);
}
