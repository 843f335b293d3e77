// Products on WMMA, which adds 16 rows times 16 columns to a tile of eight registers. From AMD's ISA manuals, with
// h = lane / 16 and i = lane % 16:
//
//            a factor                                       register v of the tile
//   RDNA 3   all of row or column i, in both halves         row 2v + h, column i
//   RDNA 4   half h of row or column i, along k             row v + 8h, column i
//
// We choose which of NVIDIA's rows and columns those are, so that sums never leave their half of the warp. With
// q = i / 4, register v is row 4h + v / 2 of band v % 2, and column i is column 2 (i % 4) + q % 2 of band q / 2. What
// remains is to exchange q with v / 2. There is a tile for each two bands of rows.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import { constant, f16, f32, FALSE, i1, i16, i32, type Value, vector } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { laneSatisfies } from "../warp/lanes.js";
import { exchange } from "../warp/permutations.js";
import { COLUMNS, gatherSteps, type Supply } from "./factors.js";
import type { Factor } from "./fragments.js";
import { reuse } from "./reuse.js";
import type { TileOperations } from "./tiles.js";

type Side = "left" | "right";

const RDNA3: Record<Side, Supply> = {
  left: {
    row: [
      [0, 1, 2],
      [2, 2, 0],
    ],
    band: 1,
  },
  right: COLUMNS,
};
const RDNA4: Record<Side, Supply> = { left: { row: [[1, 3, 0]], band: 0, half: 4 }, right: { ...COLUMNS, half: 4 } };

export const wmma: TileOperations = {
  typesOf: ({ left }) =>
    range(Math.ceil(left.bands.length / 2)).map(() => vector(multipliedAs(left.type).endsWith("8") ? i32 : f32, 8)),

  multiply({ fn, ir }, { left, right }, tiles) {
    const type = multipliedAs(left.type);
    const columns = operandsOf(fn, "right", right, 0);
    const flag = (factor: Factor): Value => constant(i1, Number(factor.type.startsWith("s")));
    const add = (tile: Value, a: Value, b: Value): Value =>
      type.endsWith("8")
        ? ir.intrinsic(tile.type, "amdgcn.wmma.i32.16x16x16.iu8", flag(left), a, flag(right), b, tile, FALSE)
        : ir.intrinsic(tile.type, `amdgcn.wmma.f32.16x16x16.${type}`, a, b, tile);
    return tiles.map((initial, index) =>
      operandsOf(fn, "left", left, 2 * index).reduce((tile, rows, step) => add(tile, rows, at(columns, step)), initial),
    );
  },

  spread(ir, { registers, rowBands, columnBands }) {
    const isUpper = columnBands === 1 ? laneSatisfies(ir, (lane) => (lane & 8) !== 0) : undefined;
    const byRowBand = range(rowBands).map((band) => {
      const row = (q: number): Value => ir.extract(at(registers, band >> 1), 2 * q + (band & 1));
      const [even, odd] = [0, 1].map((q) =>
        isUpper ? [ir.select(isUpper, row(q + 2), row(q))] : exchange(ir, row(q), row(q + 2), 8),
      ) as [Value[], Value[]];
      return even.map((first, columnBand) => exchange(ir, first, at(odd, columnBand), 4));
    });
    return range(columnBands).flatMap((columnBand) => byRowBand.flatMap((pairs) => at(pairs, columnBand)));
  },
};

/** WMMA's operands for two bands of a factor, one for each 16 of k. */
function operandsOf(fn: FunctionContext, side: Side, { type, bands }: Factor, firstBand: number): readonly Value[] {
  const { ir, target } = fn;
  const both = bands.slice(firstBand, firstBand + 2);
  const element = { f16, bf16: i16 }[multipliedAs(type)];
  return reuse(fn, `${side} ${type} ${both.length}`, [...at(both, 0), ...(both[1] ?? [])], () => {
    const steps = gatherSteps(fn, (target.rdna === 3 ? RDNA3 : RDNA4)[side], type, both);
    if (!element) return steps.map((words) => ir.pack(words));
    return range(Math.ceil(steps.length / 2)).map((index) => {
      const words = at(steps, 2 * index);
      const packed = ir.pack([...words, ...(steps[2 * index + 1] ?? words.map(() => constant(i32, 0)))]);
      return ir.bitcast(packed, vector(element, 4 * words.length));
    });
  });
}
