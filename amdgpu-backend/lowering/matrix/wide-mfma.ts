// Products on MFMA's 16x16 shapes, for a function in which both warps of a wave take part in every product. The whole
// wave then multiplies each warp's matrices in turn. From the CDNA 3 manual, with q = lane / 16 and i = lane % 16: a lane
// supplies quarter q along k of row or column i, and register v of the tile is row 4q + v of column i.
//
// We compute the transposed product, and a lane usually supplies word q of each of two steps. So lane i has row i % 8 of band
// i / 8, and register v has column 2q + v % 2 of band v / 2. For each two bands of rows there is a tile for each warp.
// The second warp's bands are swapped, so that a lane has one of each band and needs no exchange with its neighbours.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f16, f32, i16, i32, i64, type Value, vector } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import type { FunctionContext } from "../function-context.js";
import { type LaneField, laneFields, laneSatisfies, readWaveLane } from "../warp/lanes.js";
import { loaderOf, type Step, stepsOf, type Supply } from "./factors.js";
import type { Factor } from "./fragments.js";
import { reuse } from "../reuse.js";
import { type RowPairs, spreadInPairs, type TileOperations } from "./tiles.js";

const WARPS = [0, 1];
const WORD = [4, 2, 0] as const;
const WORD_PAIR = [4, 1, 1] as const;
const LEFT: Supply = { row: [[0, 3, 0]], band: 3 };
const RIGHT: Supply = {
  row: [
    [0, 1, 0],
    [2, 2, 1],
  ],
  band: 1,
};

export const wideMfma: TileOperations & RowPairs = {
  typesOf: ({ left }) =>
    range(WARPS.length * Math.ceil(left.bands.length / 2)).map(() =>
      vector(multipliedAs(left.type).endsWith("8") ? i32 : f32, 4),
    ),

  multiply({ fn, ir }, { left, right }, tiles) {
    const parts: Part[] = [
      [RIGHT, right],
      ...range(tiles.length / WARPS.length).map((pair): Part => [
        LEFT,
        { ...left, bands: left.bands.slice(2 * pair, 2 * pair + 2) },
      ]),
    ];
    const loaders = parts.map((part) => pairLoaderOf(fn, part));
    const inPairs = loaders.every((each) => each !== undefined) ? loaders : undefined;
    const [columns = [], ...rows] = parts.map((part, index) => {
      const [{ band }, { type, bands }] = part;
      const purpose = [band, type, bands.length, inPairs !== undefined].join();
      return reuse(fn, purpose, bands.flat(), inPairs?.[index] ?? (() => wordsOf(fn, part)));
    });
    return tiles.map((tile, index) => {
      const warp = index % WARPS.length;
      const ofWarp = (words: readonly Value[]): Value[] => words.filter((_, each) => each % WARPS.length === warp);
      return add(ir, multipliedAs(left.type), ofWarp(columns), ofWarp(at(rows, (index - warp) / WARPS.length)), tile);
    });
  },

  spread: (ir, tiles) => spreadInPairs(wideMfma, ir, tiles),

  pairIn(ir, { registers }, rowPair, columnBand, column) {
    const sumOf = (warp: number): Value =>
      ir.extract(at(registers, 2 * rowPair + warp), 2 * (columnBand ^ warp) + column);
    return [sumOf(0), sumOf(1)];
  },

  spreadPair(ir, pair) {
    // After the swap, lane 16t + 8 (w ^ band) + g has the sums of lane 4g + t of warp w.
    const bands = swapIn(ir, LEFT, ...pair);
    return (band) => readWaveLane(ir, at(bands, band), flippedFields(ir, 8 * band, [2, 4, 0], [0, 2, 4]));
  },

  gatherPair(ir, [upper, lower]) {
    const ofWarp = (warp: number): Value =>
      readWaveLane(ir, upper, laneFields(ir, [0, 3, 2], [4, 2, 0]), WARP_SIZE * warp);
    const read = (value: Value, band: number): Value =>
      readWaveLane(ir, value, flippedFields(ir, WARP_SIZE * band, [0, 4, 2], [4, 2, 0]));
    return upper === lower ? [ofWarp(0), ofWarp(1)] : swapIn(ir, LEFT, read(upper, 0), read(lower, 1));
  },
};

/** Two bands of a factor, and how the lanes supply them. */
type Part = readonly [Supply, Factor];

/** What this lane supplies: for each step along k, a word of each warp. */
function wordsOf(fn: FunctionContext, [supply, { type, bands }]: Part): Value[] {
  return stepsOf(fn.ir, type, bands).flatMap(
    (step) => loaderForWarps(fn, supply, [step], WORD)?.() ?? moveStep(fn.ir, supply, ...step),
  );
}

/** Where both factors come from memory, a lane rather supplies two adjacent words of one step, which are one load. */
function pairLoaderOf(fn: FunctionContext, [supply, { type, bands }]: Part): (() => Value[]) | undefined {
  if (multipliedAs(type) !== type || at(bands, 0).length % 2 !== 0) return undefined;
  const steps = stepsOf(fn.ir, type, bands);
  const loaders = range(steps.length / 2).map((pair) =>
    loaderForWarps(fn, supply, steps.slice(2 * pair, 2 * pair + 2), WORD_PAIR),
  );
  return loaders.every((each) => each !== undefined) ? () => loaders.flatMap((load) => load()) : undefined;
}

function loaderForWarps(
  fn: FunctionContext,
  supply: Supply,
  steps: readonly Step[],
  word: LaneField,
): (() => Value[]) | undefined {
  const part = { firstWord: laneFields(fn.ir, word), words: steps.length };
  const swapped = steps.map(([lower, upper]): Step => [upper, lower]);
  const [first, second] = [steps, swapped].map((each, warp) => loaderOf(fn, supply, each, { ...part, warp }));
  if (!first || !second) return undefined;
  return () => {
    const [ofFirst, ofSecond] = [first(), second()];
    return ofFirst.flatMap((each, index) => [each, at(ofSecond, index)]);
  };
}

function moveStep(ir: Builder, supply: Supply, lower: Value, upper: Value): Value[] {
  const inWarp = [WORD, ...supply.row.map(([from, length, to]): LaneField => [from, length, to + 2])];
  if (lower === upper) return WARPS.map((warp) => readWaveLane(ir, lower, laneFields(ir, ...inWarp), WARP_SIZE * warp));
  const read = (register: Value, band: number): Value =>
    readWaveLane(ir, register, flippedFields(ir, WARP_SIZE * band, ...inWarp, [supply.band, 1, 5]));
  return swapIn(ir, supply, read(lower, 0), read(upper, 1));
}

/** Swaps two values in the lanes of the second band. That turns one for each warp into one for each band, and back. */
function swapIn(ir: Builder, { band }: Supply, first: Value, second: Value): [Value, Value] {
  const isSecond = laneSatisfies(ir, (lane) => (lane & (1 << band)) !== 0);
  return [ir.select(isSecond, second, first), ir.select(isSecond, first, second)];
}

function flippedFields(ir: Builder, bits: number, ...fields: readonly LaneField[]): Value {
  return ir.invariant(`lane ${fields.join(" ")} ^ ${bits}`, () => ir.xor(laneFields(ir, ...fields), bits));
}

/** Each MFMA takes two steps. */
function add(ir: Builder, type: string, columns: readonly Value[], rows: readonly Value[], initial: Value): Value {
  const element = { f16, bf16: i16 }[type];
  const name = { f16: "f32.16x16x16f16", bf16: "f32.16x16x16bf16.1k" }[type] ?? "i32.16x16x32.i8";
  const operand = (words: readonly Value[], first: number): Value =>
    ir.bitcast(ir.pack([at(words, first), words[first + 1] ?? constant(i32, 0)]), element ? vector(element, 4) : i64);
  return range(Math.ceil(rows.length / 2)).reduce(
    (tile, index) =>
      ir.intrinsic(
        tile.type,
        `amdgcn.mfma.${name}`,
        operand(columns, 2 * index),
        operand(rows, 2 * index),
        tile,
        0,
        0,
        0,
      ),
    initial,
  );
}
