// Products on WMMA, which adds 16 rows times 16 columns to a tile of eight registers. From AMD's ISA manuals, with
// h = lane / 16 and i = lane % 16:
//
//            a factor                                       register v of the tile
//   RDNA 3   all of row or column i, in both halves         row 2v + h, column i
//   RDNA 4   half h of row or column i, along k             row v + 8h, column i
//
// We choose which of NVIDIA's rows and columns those are, so that sums never leave their half of the warp. With
// q = i / 4, register v is row 4h + v / 2 of band v % 2, and column i is column 2 (i % 4) + q % 2 of band q / 2. What
// remains is to exchange q with v / 2. A factor of one band stands for both.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f16, f32, FALSE, i1, i16, i32, type Type, type Value, vector } from "../../llvm/ir/values.js";
import type { Target } from "../../targets.js";
import type { FunctionContext } from "../function-context.js";
import { laneFields, laneSatisfies, readLane } from "../warp/lanes.js";
import { exchange } from "../warp/permutations.js";
import { type Factor, type Product, widenWord } from "./fragments.js";
import { originOf } from "./memory.js";
import { reuse } from "./reuse.js";

/** The sums of a product, in a tile for each two bands of rows. */
export interface Tiles {
  readonly registers: readonly Value[];
  readonly rowBands: number;
  readonly columnBands: number;
}

export function tileType({ left }: Product): Type {
  return vector(multipliedAs(left.type).endsWith("8") ? i32 : f32, 8);
}

export function tileCount({ left }: Product): number {
  return Math.ceil(left.bands.length / 2);
}

/** Adds the product to `initial`, or to zero. */
export function multiplyTiles(fn: FunctionContext, product: Product, initial: readonly Value[] = []): Tiles {
  const { ir } = fn;
  const { left, right } = product;
  const type = multipliedAs(left.type);
  const columns = operandsOf(fn, "right", right, 0);
  const flag = (factor: Factor): Value => constant(i1, Number(factor.type.startsWith("s")));
  const add = (tile: Value, a: Value, b: Value): Value =>
    type.endsWith("8")
      ? ir.intrinsic(tile.type, "amdgcn.wmma.i32.16x16x16.iu8", flag(left), a, flag(right), b, tile, FALSE)
      : ir.intrinsic(tile.type, `amdgcn.wmma.f32.16x16x16.${type}`, a, b, tile);
  const registers = range(tileCount(product)).map((index) =>
    operandsOf(fn, "left", left, 2 * index).reduce(
      (tile, rows, step) => add(tile, rows, at(columns, step)),
      initial[index] ?? constant(tileType(product), 0),
    ),
  );
  return { registers, rowBands: left.bands.length, columnBands: right.bands.length };
}

/** The sums in NVIDIA's layout. */
export function spreadTiles(ir: Builder, { registers, rowBands, columnBands }: Tiles): Value[] {
  const isUpper = columnBands === 1 ? laneSatisfies(ir, (lane) => (lane & 8) !== 0) : undefined;
  const byRowBand = range(rowBands).map((band) => {
    const row = (q: number): Value => ir.extract(at(registers, band >> 1), 2 * q + (band & 1));
    const [even, odd] = [0, 1].map((q) =>
      isUpper ? [ir.select(isUpper, row(q + 2), row(q))] : exchange(ir, row(q), row(q + 2), 8),
    ) as [Value[], Value[]];
    return even.map((first, columnBand) => exchange(ir, first, at(odd, columnBand), 4));
  });
  return range(columnBands).flatMap((columnBand) => byRowBand.flatMap((pairs) => at(pairs, columnBand)));
}

type Side = "left" | "right";
type LaneField = readonly [from: number, length: number, to: number];

/** The bits of a lane that say which row of a band it supplies, and the bit that says which band. */
function suppliedBy({ rdna }: Target, side: Side): { row: LaneField[]; band: number } {
  if (side === "right")
    return {
      row: [
        [0, 2, 1],
        [2, 1, 0],
      ],
      band: 3,
    };
  return rdna === 3
    ? {
        row: [
          [0, 1, 2],
          [2, 2, 0],
        ],
        band: 1,
      }
    : { row: [[1, 3, 0]], band: 0 };
}

/** WMMA's operands for two bands of a factor, one for each 16 of k. */
function operandsOf(fn: FunctionContext, side: Side, { type, bands }: Factor, firstBand: number): readonly Value[] {
  const { ir } = fn;
  const [first, second] = [at(bands, firstBand), bands[firstBand + 1] ?? at(bands, firstBand)];
  const element = { f16, bf16: i16 }[multipliedAs(type)];
  return reuse(fn, `${side} ${type}`, [...first, ...second], () => {
    const widened = (band: readonly Value[]): Value[] => band.flatMap((word) => widenWord(ir, word, type));
    const lower = widened(first);
    const upper = second === first ? lower : widened(second);
    const steps = lower.map((register, step) => gatherStep(fn, side, register, at(upper, step)));
    if (!element) return steps.map((words) => ir.pack(words));
    return range(Math.ceil(steps.length / 2)).map((index) => {
      const words = at(steps, 2 * index);
      const packed = ir.pack([...words, ...(steps[2 * index + 1] ?? words.map(() => constant(i32, 0)))]);
      return ir.bitcast(packed, vector(element, 4 * words.length));
    });
  });
}

/** The words that this lane supplies, from one register of each band. */
function gatherStep(fn: FunctionContext, side: Side, lower: Value, upper: Value): Value[] {
  const { ir, target } = fn;
  const { row, band } = suppliedBy(target, side);
  const words = target.rdna === 3 ? 4 : 2;
  const half: LaneField[] = target.rdna === 3 ? [] : [[4, 1, 1]];

  const [first, second] = [originOf(fn, lower), originOf(fn, upper)];
  if (first && first.source === second?.source && first.step === second.step) {
    const rowNumber = ir.invariant(`row ${side} ${first.firstRow} ${second.firstRow}`, () => {
      const apart = ir.mul(laneFields(ir, [band, 1, 0]), second.firstRow - first.firstRow);
      return ir.add(ir.add(laneFields(ir, ...row), apart), first.firstRow);
    });
    return first.source.load({ row: rowNumber, step: first.step, firstWord: laneFields(ir, ...half), words });
  }

  const quad = row.map(([from, length, to]): LaneField => [from, length, to + 2]);
  if (lower === upper) return range(words).map((word) => readLane(ir, lower, laneFields(ir, ...quad, ...half), word));
  // One ds_bpermute_b32 reads one register, so even lanes first take the lower band's words and odd lanes the upper's.
  const pairs = exchange(ir, lower, upper, 1);
  const lane = laneFields(ir, ...quad, ...half, [band, 1, 0]);
  return range(words).map((word) => readLane(ir, at(pairs, word & 1), lane, word & 2));
}
