// Brings a factor from NVIDIA's layout, or from the memory that it was loaded from, into that of a matrix unit.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Value } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { type LaneField, laneFields, readLane } from "../warp/lanes.js";
import { exchange } from "../warp/permutations.js";
import { widenWord } from "./fragments.js";
import { originOf } from "./memory.js";

/** Which part of two bands a lane supplies, by the bits of its number. */
export interface Supply {
  /** The row within a band. */
  readonly row: readonly LaneField[];
  /** The bit that chooses the band. */
  readonly band: number;
  /** The bit that chooses two of a step's four words. Without one, a lane supplies all four. */
  readonly half?: number;
}

/** The words that this lane supplies, for each step along k. A lone band stands for both. */
export function gatherSteps(
  fn: FunctionContext,
  supply: Supply,
  type: string,
  [first = [], second]: readonly (readonly Value[])[],
): Value[][] {
  const widened = (band: readonly Value[]): readonly Value[] =>
    multipliedAs(type) === type ? band : band.flatMap((word) => widenWord(fn.ir, word, type));
  const lower = widened(first);
  const upper = second ? widened(second) : lower;
  return lower.map((register, step) => gatherStep(fn, supply, register, at(upper, step)));
}

function gatherStep(fn: FunctionContext, supply: Supply, lower: Value, upper: Value): Value[] {
  const { ir } = fn;
  const { row, band } = supply;
  const words = supply.half === undefined ? 4 : 2;
  const half: LaneField[] = supply.half === undefined ? [] : [[supply.half, 1, 1]];

  const [first, second] = [originOf(fn, lower), originOf(fn, upper)];
  if (first && first.source === second?.source && first.step === second.step) {
    const rowNumber = ir.invariant(`row ${row.join()} ${band} ${first.firstRow} ${second.firstRow}`, () => {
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
