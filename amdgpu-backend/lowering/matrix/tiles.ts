// What lowering needs of a matrix unit. A tile is the vector of sums that its instruction adds to, in AMD's layout.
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
