// Moves between the lanes of a warp in a pattern that is known now. No lane gets a value from another warp.
import { at, range } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, FALSE, i32, poison, TRUE, type Value } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import { broadcastLane, byWords, laneFields, laneId, LANES, laneSatisfies, readLane } from "./lanes.js";

type SourceOf = (lane: number) => number;

/** DPP and permlane work on rows of this many lanes. */
const ROW_SIZE = 16;
const [DPP_ROW_SHIFT_LEFT, DPP_ROW_SHIFT_RIGHT] = [0x100, 0x110];
/** RDNA's controls. Those below 0x100 hold the source of each lane of a quad. */
const DPP_ROW_SHARE = 0x150;
const DPP_ROW_XMASK = 0x160;
/** row_ror:8, row_mirror and row_half_mirror. */
const GFX9_ROW_CONTROLS: readonly (readonly [number, SourceOf])[] = [
  [0x128, (lane) => lane ^ 8],
  [0x140, (lane) => lane ^ 15],
  [0x141, (lane) => lane ^ 7],
];

/** Like `readLane`, but cheaper. Returns undefined if the chip has no such way for the pattern. */
export function permuteLanes(ir: Builder, value: Value, sourceOf: SourceOf): Value | undefined {
  return (ir.target.rdna ? permuteOnRdna : permuteOnGfx9)(ir, value, sourceOf) ?? shift(ir, value, sourceOf);
}

/** The `value` of the lane whose number differs in these bits. */
export function readLaneXor(ir: Builder, value: Value, bits: number): Value {
  if (ir.target.rdna && bits < ROW_SIZE) return dpp(ir, value, DPP_ROW_XMASK | bits);
  return permuteLanes(ir, value, (lane) => lane ^ bits) ?? readLane(ir, value, ir.xor(laneId(ir), bits));
}

/** The `value` of one of the four lanes in each lane's quad. */
export function readQuadLane(ir: Builder, value: Value, index: Value): Value {
  if (index.constant !== undefined) return dpp(ir, value, 0b01010101 * Number(index.constant));
  return readLane(ir, value, ir.or(laneFields(ir, [2, 3, 2]), index));
}

/** The `value` of one of each eight lanes. */
export function readOctetLane(ir: Builder, value: Value, index: number): Value {
  return (
    permuteLanes(ir, value, (lane) => (lane & ~7) | index) ?? readLane(ir, value, laneFields(ir, [3, 2, 3]), index)
  );
}

/**
 * Transposes 2 by 2 between a pair of registers and each pair of lanes that differ in `bit`, below 16: the lower lane
 * gets both firsts, and the upper both seconds.
 */
export function exchange(ir: Builder, first: Value, second: Value, bit: number): [Value, Value] {
  if (bit < 4) {
    const isUpper = laneSatisfies(ir, (lane) => (lane & bit) !== 0);
    return [
      ir.select(isUpper, readLaneXor(ir, second, bit), first),
      ir.select(isUpper, second, readLaneXor(ir, first, bit)),
    ];
  }
  // DPP can leave out whole quads, which then keep the first operand.
  const upperQuads = bit === 4 ? 0b1010 : 0b1100;
  const [fromBelow, fromAbove] = ir.target.rdna
    ? [DPP_ROW_XMASK, DPP_ROW_XMASK]
    : [DPP_ROW_SHIFT_RIGHT, DPP_ROW_SHIFT_LEFT];
  return [
    dpp(ir, second, fromBelow | bit, first, upperQuads),
    dpp(ir, first, fromAbove | bit, second, upperQuads ^ 0xf),
  ];
}

/**
 * Takes a pattern in which each lane reads itself, or at one distance. That goes into the offset of `ds_bpermute_b32`,
 * which wraps around the wave, so all shifts share one address.
 */
function shift(ir: Builder, value: Value, sourceOf: SourceOf): Value | undefined {
  const { waveSize } = ir.target;
  const [distance, other] = new Set(LANES.map((lane) => sourceOf(lane) - lane).filter((each) => each !== 0));
  if (distance === undefined || other !== undefined) return undefined;
  const moved = readLane(ir, value, laneId(ir), (waveSize + distance) % waveSize);
  return ir.select(
    laneSatisfies(ir, (lane) => sourceOf(lane) === lane),
    value,
    moved,
  );
}

function permuteOnGfx9(ir: Builder, value: Value, sourceOf: SourceOf): Value | undefined {
  const fits = (other: SourceOf): boolean => LANES.every((lane) => other(lane) === sourceOf(lane));
  if (fits((lane) => lane)) return value;
  const quad = quadControl(LANES.map(sourceOf));
  const controls = new Map([[quad, withinQuads(quad)], ...GFX9_ROW_CONTROLS]);
  for (const [control, pattern] of controls) {
    if (fits(pattern)) return byWords(ir, value, (word) => dpp(ir, word, control));
  }
  // In each group of 32 lanes, ds_swizzle_b32 keeps some bits of the lane's number and then flips some.
  const [kept, flipped] = [sourceOf(0) ^ sourceOf(WARP_SIZE - 1), sourceOf(0)];
  if (!fits((lane) => (lane & kept) ^ flipped)) return undefined;
  return byWords(ir, value, (word) => ir.intrinsic(i32, "amdgcn.ds.swizzle", word, kept | (flipped << 10)));
}

/** Takes any pattern that is the same for both rows, and in which all lanes read their own row or all the other. */
function permuteOnRdna(ir: Builder, value: Value, sourceOf: SourceOf): Value | undefined {
  if (LANES.every((lane) => sourceOf(lane) === sourceOf(0)))
    return broadcastLane(ir, value, constant(i32, sourceOf(0)));
  const pattern = range(ROW_SIZE).map((place) => sourceOf(place) % ROW_SIZE);
  const crossing = sourceOf(0) & ROW_SIZE;
  if (!LANES.every((lane) => sourceOf(lane) === ((lane & ROW_SIZE) ^ crossing) + at(pattern, lane % ROW_SIZE)))
    return undefined;
  return byWords(ir, value, (word) =>
    crossing ? permlane(ir, "permlanex16", word, pattern) : withinRows(ir, word, pattern),
  );
}

/** For each place in a row, the place that it reads. */
type RowPattern = readonly number[];

/**
 * DPP's shifts are left out: a lane that keeps its own value at a row's end would also keep it for an inactive source.
 */
function withinRows(ir: Builder, word: Value, pattern: RowPattern): Value {
  const fits = (sourceOf: SourceOf): boolean => pattern.every((source, place) => source === sourceOf(place));
  if (fits((place) => place)) return word;
  const quad = quadControl(pattern);
  if (fits(withinQuads(quad))) return dpp(ir, word, quad);
  const first = at(pattern, 0);
  if (fits((place) => place ^ first)) return dpp(ir, word, DPP_ROW_XMASK | first);
  if (fits(() => first)) return dpp(ir, word, DPP_ROW_SHARE | first);
  return permlane(ir, "permlane16", word, pattern);
}

/** The DPP control under which every quad does as the first one of `pattern`. */
function quadControl(pattern: RowPattern): number {
  return pattern.slice(0, 4).reduce((bits, source, place) => bits | ((source & 3) << (2 * place)), 0);
}

function withinQuads(control: number): SourceOf {
  return (lane) => (lane & ~3) | ((control >> (2 * (lane & 3))) & 3);
}

function dpp(ir: Builder, value: Value, control: number, kept = poison(value.type), quads = 0xf): Value {
  return ir.intrinsic(value.type, "amdgcn.update.dpp", kept, value, control, 0xf, quads, TRUE);
}

function permlane(ir: Builder, name: string, word: Value, pattern: RowPattern): Value {
  const nibbles = (places: RowPattern): Value =>
    constant(
      i32,
      places.reduce((bits, source, place) => bits | (source << (4 * place)), 0),
    );
  const [low, high] = [nibbles(pattern.slice(0, 8)), nibbles(pattern.slice(8))];
  return ir.intrinsic(i32, `amdgcn.${name}`, poison(i32), word, low, high, FALSE, TRUE);
}
