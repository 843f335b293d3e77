// What lowering needs of a matrix unit. A tile is the vector of sums that its instruction adds to, in AMD's layout.
import { range } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import type { Type, Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import type { Product } from "./fragments.js";

/** The sums of a product. */
export interface Tiles {
  readonly registers: readonly Value[];
  readonly rowBands: number;
  readonly columnBands: number;
}

export interface TileOperations {
  /** The type of each of a product's tiles. */
  typesOf(product: Product): Type[];
  /** Adds the product to its tiles. */
  multiply(context: InstructionContext, product: Product, tiles: readonly Value[]): Value[];
  /** The sums in NVIDIA's layout. */
  spread(ir: Builder, tiles: Tiles): Value[];
}

export type TwoValues = readonly [Value, Value];

/** A layout in which two registers of the tiles hold what NVIDIA's lanes have of one column, for two bands of rows. */
export interface RowPairs {
  /** Those two, for the bands from `2 * rowPair` on. Each lane has two columns of a band. */
  pairIn(ir: Builder, tiles: Tiles, rowPair: number, columnBand: number, column: number): TwoValues;
  /** What NVIDIA's lanes have for one of the two bands. */
  spreadPair(ir: Builder, pair: TwoValues): (band: number) => Value;
  gatherPair(ir: Builder, rows: TwoValues): TwoValues;
}

export function spreadInPairs(layout: RowPairs, ir: Builder, tiles: Tiles): Value[] {
  const { rowBands, columnBands } = tiles;
  const sumsOf = (rowPair: number, columnBand: number): Value[] => {
    const columns = [0, 1].map((column) =>
      layout.spreadPair(ir, layout.pairIn(ir, tiles, rowPair, columnBand, column)),
    );
    return range(Math.min(rowBands, 2)).flatMap((band) => columns.map((sumOf) => sumOf(band)));
  };
  return range(columnBands).flatMap((band) => range(Math.ceil(rowBands / 2)).flatMap((pair) => sumsOf(pair, band)));
}
