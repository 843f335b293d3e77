// What is known of the special registers.
import type { Extent } from "../interface.js";
import { bits, fixed, UNIFORM, VARYING, type Bits } from "./known-bits.js";

/** The threads that must agree on a uniform value, and what is known of their block. */
export interface Threads {
  readonly scope: "warp" | "block";
  /** `aligned` if the block's width is a multiple of 32, so that each warp lies in one row; `one` if it has no other. */
  readonly rows: "any" | "one" | "aligned";
  /** Where the kernel requires one. */
  readonly shape: Extent | undefined;
}

const [LANE_BITS, INDEX_BITS, LENGTH_BITS] = [0x1fn, 0x3ffn, 0x7ffn];
const AXES = ["x", "y", "z"];

const SAME_IN_BLOCK = new Set(
  ["ctaid", "nctaid", "gridid", "nwarpid", "nsmid", "envreg1", "envreg2", "dynamic_smem_size", "total_smem_size"].map(
    (name) => `%${name}`,
  ),
);

export function specialBits(name: string, component: string | undefined, threads: Threads): Bits {
  const axis = AXES.indexOf(component ?? "x");
  const length = threads.shape?.[axis];
  switch (name) {
    case "%tid":
      return length === 1 ? fixed(0n) : bits(0n, INDEX_BITS, varyingInIndex(axis, threads));
    case "%ntid":
      if (length !== undefined) return fixed(BigInt(length));
      return bits(0n, axis === 0 && threads.rows === "aligned" ? LENGTH_BITS & ~LANE_BITS : LENGTH_BITS, 0n);
    case "%laneid":
      return bits(0n, LANE_BITS, LANE_BITS);
    case "%warpid":
      return threads.scope === "warp" ? UNIFORM : VARYING;
    default:
      return SAME_IN_BLOCK.has(name) ? UNIFORM : VARYING;
  }
}

function varyingInIndex(axis: number, { scope, rows, shape }: Threads): bigint {
  const hasOneRow = shape?.[1] === 1 && shape[2] === 1;
  if (scope === "block" || (rows === "any" && !hasOneRow)) return INDEX_BITS;
  return axis === 0 ? LANE_BITS : 0n;
}
