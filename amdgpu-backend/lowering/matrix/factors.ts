// Brings a factor from NVIDIA's layout, or from the memory that it was loaded from, into that of a matrix unit.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, type Value } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { reuse } from "../reuse.js";
import { type LaneField, laneFields, readLane } from "../warp/lanes.js";
import { exchange } from "../warp/permutations.js";
import { type Factor, widenWord } from "./fragments.js";
import { isCompact, type LoadedFrom, mayBorrow, originOf, type RowSlice } from "./memory.js";

const HALF_WARP = 16;
/** So many fit in the offset of `ds_bpermute_b32`. */
const [TAGS, LANES_IN_A_TAG] = [255, 64];

/** Which part of two bands a lane supplies, by the bits of its number. */
export interface Supply {
  /** The row within a band. */
  readonly row: readonly LaneField[];
  /** The bit that chooses the band. */
  readonly band: number;
  /** The bit that chooses two of a step's four words. Without one, a lane supplies all four. */
  readonly half?: number;
  /** Whether both halves of a warp supply the same words. */
  readonly isInBothHalves?: boolean;
}

/** The words that this lane supplies, for each step along k. */
export function gatherSteps(fn: FunctionContext, supply: Supply, type: string, bands: Factor["bands"]): Value[][] {
  return stepsOf(fn.ir, type, bands).map(([lower, upper]) => gatherStep(fn, supply, lower, upper));
}

/** The registers of two bands, for one step along k. */
export type Step = readonly [lower: Value, upper: Value];

/** A lone band stands for both. */
export function stepsOf(ir: Builder, type: string, [first = [], second]: Factor["bands"]): Step[] {
  const widened = (band: readonly Value[]): readonly Value[] =>
    multipliedAs(type) === type ? band : band.flatMap((word) => widenWord(ir, word, type));
  const lower = widened(first);
  const upper = second ? widened(second) : lower;
  return lower.map((register, step) => [register, at(upper, step)]);
}

/**
 * Returns what loads a step. Of two steps, each half of a wave of 64 loads one. Undefined where that is impossible, or
 * dearer than moving the registers between lanes.
 */
export function loaderOf(
  fn: FunctionContext,
  { row, band }: Supply,
  steps: readonly Step[],
  part: Pick<RowSlice, "firstWord" | "words" | "warp">,
): (() => Value[]) | undefined {
  const { ir } = fn;
  const [first, second, nextFirst, nextSecond] = [...at(steps, 0), ...at(steps, steps.length - 1)].map((each) =>
    originOf(fn, each),
  );
  if (!first || !second) return undefined;
  const { source, step, firstRow } = first;
  // Only `ldmatrix` can load another warp's rows.
  if (part.warp !== undefined && !source.addresses && !source.isStaged) return undefined;
  const stride = rowsBetween(first, nextFirst);
  if (step !== second.step || stride === undefined || stride !== rowsBetween(second, nextSecond)) return undefined;
  const rowNumber = (): Value => {
    const inBand = ir.add(laneFields(ir, ...row), ir.mul(laneFields(ir, [5, 1, 0]), stride));
    return ir.add(ir.add(inBand, ir.mul(laneFields(ir, [band, 1, 0]), second.firstRow - firstRow)), firstRow);
  };
  const name = `row ${row.join()} ${band} ${firstRow} ${second.firstRow} ${stride}`;
  const slice = (): RowSlice => ({ row: ir.invariant(name, rowNumber), step, ...part });
  // A transposed element is loaded on its own, which is wasteful where several lanes supply it.
  if (source === second.source) return source.hasWholeRows || first !== second ? () => source.load(slice()) : undefined;
  if (firstRow !== second.firstRow || (!source.hasWholeRows && part.words === 4)) return undefined;

  const isFirstEarlier = source.index < second.source.index;
  const [earlier, later] = isFirstEarlier ? [source, second.source] : [second.source, source];
  const from = earlier.addresses;
  if (!from || !mayBorrow(later, earlier, stride)) return undefined;
  const isTaken = (): Value => ir.xor(laneFields(ir, [band, 1, 0]), Number(isFirstEarlier));
  return () =>
    later.load({
      ...slice(),
      borrowed: { from, firstRow, isTaken: ir.invariant(`band ${band} ${isFirstEarlier}`, isTaken) },
    });
}

function rowsBetween({ source, step, firstRow }: LoadedFrom, next: LoadedFrom | undefined): number | undefined {
  return next?.source === source && next.step === step ? next.firstRow - firstRow : undefined;
}

function gatherStep(fn: FunctionContext, supply: Supply, lower: Value, upper: Value): Value[] {
  const { ir } = fn;
  const compact = isCompact(fn, lower);
  const laneOf = (...fields: LaneField[]): Value =>
    compact ? taggedLane(fn, laneFields(ir, ...fields)) : laneFields(ir, ...fields);
  const isHalved = supply.isInBothHalves && (compact || originOf(fn, lower)?.source.hasWholeRows === false);
  const inHalves = isHalved && lower !== upper && loadInHalves(fn, supply, [lower, upper], () => laneOf([0, 4, 0]));
  if (inHalves) return inHalves;

  const { row, band } = supply;
  const half: LaneField[] = supply.half === undefined ? [] : [[supply.half, 1, 1]];
  const words = half.length > 0 ? 2 : 4;
  const load = !compact && loaderOf(fn, supply, [[lower, upper]], { firstWord: laneFields(ir, ...half), words });
  if (load) return load();

  const quad = row.map(([from, length, to]): LaneField => [from, length, to + 2]);
  if (lower === upper) return range(words).map((word) => readLane(ir, lower, laneOf(...quad, ...half), word));
  // One ds_bpermute_b32 reads one register, so even lanes first take the lower band's words and odd lanes the upper's.
  const pairs = exchange(ir, lower, upper, 1);
  const lane = laneOf(...quad, ...half, [band, 1, 0]);
  return range(words).map((word) => readLane(ir, at(pairs, word & 1), lane, word & 2));
}

/** Each half of a warp loads half of the words. That halves the registers, and the loads of single elements. */
function loadInHalves(fn: FunctionContext, supply: Supply, step: Step, laneInHalf: () => Value): Value[] | undefined {
  const { ir } = fn;
  const own = loaderOf(fn, supply, [step], { firstWord: laneFields(ir, [4, 1, 1]), words: 2 })?.();
  if (!own) return undefined;
  const lane = laneInHalf();
  const ofHalf = (half: number): Value[] => own.map((word) => readLane(ir, word, lane, half));
  // To use a word now would keep the next step's loads from starting with these.
  return ir.deferred(i32, 4, () => [0, HALF_WARP].flatMap(ofHalf));
}

/**
 * The same lane to the hardware, which ignores high bits, but to LLVM another for each product. Otherwise it would merge
 * their reads, and hold the result. The tag goes into the instruction's offset, if no other block shares the sum.
 */
function taggedLane(fn: FunctionContext, lane: Value): Value {
  const { ir, block, index } = fn;
  const inBlock = reuse(fn, `lane in ${block.order}`, [lane], () => [ir.pinned(lane)]);
  return ir.add(at(inBlock, 0), LANES_IN_A_TAG * (index % TAGS));
}
