// Products on WMMA, which adds 16 rows times 16 columns to a tile of eight registers. From AMD's ISA manuals, with
// h = lane / 16 and i = lane % 16:
//
//            a factor                                       register v of the tile
//   RDNA 3   all of row or column i, in both halves         row 2v + h, column i
//   RDNA 4   half h of row or column i, along k             row v + 8h, column i
//
// We compute the transposed product, so that a lane has eight columns of one of NVIDIA's rows, and is then one exchange
// from two rows of four. Lane i has row i % 8 of band i / 8, and register v has column 4h + v % 4 of band v / 4. There is a
// tile for each two bands of rows.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import { constant, f16, f32, FALSE, i1, i16, i32, type Value, vector } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { type LaneField, laneFields, readLane } from "../warp/lanes.js";
import { exchange } from "../warp/permutations.js";
import { gatherSteps, type Supply } from "./factors.js";
import type { Factor } from "./fragments.js";
import { isCompact } from "./memory.js";
import { reuse } from "../reuse.js";
import { type RowPairs, spreadInPairs, type TileOperations } from "./tiles.js";

type Side = "left" | "right";

const ROWS: Supply = { row: [[0, 3, 0]], band: 3 };
const RDNA3: Record<Side, Supply> = {
  left: { ...ROWS, isInBothHalves: true },
  right: {
    row: [
      [1, 2, 0],
      [0, 1, 2],
    ],
    band: 3,
    isInBothHalves: true,
  },
};
const RDNA4: Record<Side, Supply> = {
  left: { ...ROWS, half: 4 },
  right: {
    row: [
      [0, 2, 0],
      [3, 1, 2],
    ],
    band: 2,
    half: 4,
  },
};

export const wmma: TileOperations & RowPairs = {
  typesOf: ({ left }) =>
    range(Math.ceil(left.bands.length / 2)).map(() => vector(multipliedAs(left.type).endsWith("8") ? i32 : f32, 8)),

  multiply({ fn, ir }, { left, right }, tiles) {
    const type = multipliedAs(left.type);
    const columns = operandsOf(fn, "right", right, 0);
    const flag = (factor: Factor): Value => constant(i1, Number(factor.type.startsWith("s")));
    const add = (tile: Value, a: Value, b: Value): Value =>
      type.endsWith("8")
        ? ir.intrinsic(tile.type, "amdgcn.wmma.i32.16x16x16.iu8", flag(right), b, flag(left), a, tile, FALSE)
        : ir.intrinsic(tile.type, `amdgcn.wmma.f32.16x16x16.${type}`, b, a, tile);
    return tiles.map((initial, index) =>
      operandsOf(fn, "left", left, 2 * index).reduce((tile, rows, step) => add(tile, rows, at(columns, step)), initial),
    );
  },

  spread: (ir, tiles) => spreadInPairs(wmma, ir, tiles),

  pairIn(ir, { registers }, rowPair, columnBand, column) {
    const [tile, first] = [at(registers, rowPair), 4 * columnBand + column];
    return [ir.extract(tile, first), ir.extract(tile, first + 2)];
  },

  spreadPair(ir, pair) {
    // After the exchange, lane 8t + g has the sums of NVIDIA's lane 4g + t.
    const bands = exchange(ir, ...pair, 8);
    return (band) => readLane(ir, at(bands, band), laneFields(ir, [2, 3, 0], [0, 2, 3]));
  },

  gatherPair(ir, [upper, lower]) {
    const read = (value: Value, columns: LaneField, offset = 0): Value =>
      readLane(ir, value, laneFields(ir, [0, 3, 2], columns), offset);
    if (upper === lower) return [read(upper, [4, 1, 1]), read(upper, [4, 1, 1], 1)];
    return exchange(ir, read(upper, [3, 2, 0]), read(lower, [3, 2, 0]), 8);
  },
};

/** WMMA's operands for two bands of a factor, one for each 16 of k. */
function operandsOf(fn: FunctionContext, side: Side, { type, bands }: Factor, firstBand: number): readonly Value[] {
  const { ir, target } = fn;
  const both = bands.slice(firstBand, firstBand + 2);
  const element = { f16, bf16: i16 }[multipliedAs(type)];
  const registers = [...at(both, 0), ...(both[1] ?? [])];
  const gather = (): Value[] => {
    const steps = gatherSteps(fn, (target.rdna === 3 ? RDNA3 : RDNA4)[side], type, both);
    if (!element) return steps.map((words) => ir.pack(words));
    return range(Math.ceil(steps.length / 2)).map((index) => {
      const words = at(steps, 2 * index);
      const packed = ir.pack([...words, ...(steps[2 * index + 1] ?? words.map(() => constant(i32, 0)))]);
      return ir.bitcast(packed, vector(element, 4 * words.length));
    });
  };
  return isCompact(fn, at(registers, 0)) ? gather() : reuse(fn, `${side} ${type} ${both.length}`, registers, gather);
}
