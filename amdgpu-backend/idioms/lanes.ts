// A warp is a wave of 32 lanes. Everything that depends on that is here.
import type { Builder } from "../ir/builder.js";
import { constant, FALSE, i1, i32, poison, TRUE, type Argument, type Value } from "../ir/values.js";

export const WARP_SIZE = 32;
/** DPP and permlane work on rows of this many lanes. */
const ROW_SIZE = 16;
/** Controls below 0x100 hold the source of each lane of a quad. */
const DPP_ROW_SHARE = 0x150;
const DPP_ROW_XMASK = 0x160;
const LANES = Array.from({ length: WARP_SIZE }, (_, lane) => lane);

export function laneId(ir: Builder): Value {
  return ir.value(i32, `call range(i32 0, ${WARP_SIZE}) i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)`);
}

/** The active lanes of the warp in which `predicate` holds. */
export function ballot(ir: Builder, predicate: Value): Value {
  return ir.intrinsic(i32, "amdgcn.ballot", predicate);
}

export function activeLanes(ir: Builder): Value {
  return ballot(ir, TRUE);
}

export function isFirstActiveLane(ir: Builder): Value {
  return ir.icmp("eq", ir.intrinsic(i32, "amdgcn.mbcnt.lo", activeLanes(ir), 0), 0);
}

/** A predicate that depends on the lane alone. It costs no vector instruction. */
export function laneSatisfies(ir: Builder, test: (lane: number) => boolean): Value {
  const mask = LANES.reduce((bits, lane) => bits | (Number(test(lane)) << lane), 0);
  return mask === 0 ? FALSE : mask === -1 ? TRUE : ir.intrinsic(i1, "amdgcn.inverse.ballot", mask);
}

export function readFirstLane(ir: Builder, value: Value): Value {
  return ir.intrinsic(value.type, "amdgcn.readfirstlane", value);
}

/** The `value` of one lane, which the whole warp must agree on. */
export function broadcastLane(ir: Builder, value: Value, lane: Argument): Value {
  return ir.intrinsic(value.type, "amdgcn.readlane", value, lane);
}

/** The `value` of the lane that each lane names, plus `offset`. An inactive lane gives zero. */
export function readLane(ir: Builder, value: Value, lane: Value, offset = 0): Value {
  const address = ir.add(ir.shl(lane, 2), 4 * offset);
  return byWords(ir, value, (word) => ir.intrinsic(i32, "amdgcn.ds.bpermute", address, word));
}

/**
 * Like `readLane` for a pattern that is known now, and with no trip through the LDS crossbar. Returns undefined if the
 * two rows would need different patterns.
 */
export function permuteLanes(ir: Builder, value: Value, sourceOf: (lane: number) => number): Value | undefined {
  if (LANES.every((lane) => sourceOf(lane) === sourceOf(0))) return broadcastLane(ir, value, sourceOf(0));
  const crosses = (lane: number): boolean => (lane ^ sourceOf(lane)) >= ROW_SIZE;
  const near = rowPattern((lane) => (crosses(lane) ? undefined : sourceOf(lane)));
  const far = rowPattern((lane) => (crosses(lane) ? sourceOf(lane) : undefined));
  if (!near || !far) return undefined;
  return byWords(ir, value, (word) => {
    if (!LANES.some(crosses)) return withinRows(ir, word, near);
    const crossed = permlane(ir, "permlanex16", word, far);
    if (LANES.every(crosses)) return crossed;
    return ir.select(laneSatisfies(ir, crosses), crossed, withinRows(ir, word, near));
  });
}

/** The `value` of the lane whose number differs in these bits. */
export function readLaneXor(ir: Builder, value: Value, bits: number): Value {
  if (bits < ROW_SIZE) return dpp(ir, value, DPP_ROW_XMASK | bits);
  return permuteLanes(ir, value, (lane) => lane ^ bits) ?? readLane(ir, value, ir.xor(laneId(ir), bits));
}

/** The `value` of one of the four lanes in each lane's quad. */
export function readQuadLane(ir: Builder, value: Value, index: Value): Value {
  if (index.constant !== undefined) return dpp(ir, value, 0b01010101 * Number(index.constant));
  return readLane(ir, value, ir.or(laneFields(ir, [2, 3, 2]), index));
}

/**
 * Transposes 2 by 2 between a pair of registers and each pair of lanes that differ in `bit`, below 16: the lower lane gets both
 * firsts, and the upper both seconds.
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
  return [
    dpp(ir, second, DPP_ROW_XMASK | bit, first, upperQuads),
    dpp(ir, first, DPP_ROW_XMASK | bit, second, upperQuads ^ 0xf),
  ];
}

/** A number made of the lane's bits: each field of `length` bits moves from one place to another. */
export function laneFields(
  ir: Builder,
  ...fields: readonly (readonly [from: number, length: number, to: number])[]
): Value {
  return ir.invariant(`lane ${fields.join(" ")}`, () => {
    const lane = laneId(ir);
    const parts = fields.map(([from, length, to]) => ir.shl(ir.and(ir.lshr(lane, from), 2 ** length - 1), to));
    return parts.reduce((sum, part) => ir.or(part, sum), constant(i32, 0));
  });
}

function byWords(ir: Builder, value: Value, move: (word: Value) => Value): Value {
  return ir.bitcast(ir.concatenate(ir.unpack(value, i32).map(move)), value.type);
}

/** For each place in a row, the place that it reads; undefined where any will do. */
type RowPattern = readonly (number | undefined)[];

function rowPattern(sourceOf: (lane: number) => number | undefined): RowPattern | undefined {
  const pattern = new Array<number | undefined>(ROW_SIZE).fill(undefined);
  for (const lane of LANES) {
    const source = sourceOf(lane);
    if (source === undefined) continue;
    if ((pattern[lane % ROW_SIZE] ??= source % ROW_SIZE) !== source % ROW_SIZE) return undefined;
  }
  return pattern;
}

/** DPP's shifts are left out: a lane that keeps its own value at a row's end would also keep it for an inactive source. */
function withinRows(ir: Builder, word: Value, pattern: RowPattern): Value {
  const fits = (sourceOf: (place: number) => number): boolean =>
    pattern.every((source, place) => source === undefined || source === sourceOf(place));
  if (fits((place) => place)) return word;
  const quad = pattern.slice(0, 4).reduce<number>((bits, source = 0, place) => bits | ((source & 3) << (2 * place)), 0);
  if (fits((place) => (place & ~3) | ((quad >> (2 * (place & 3))) & 3))) return dpp(ir, word, quad);
  const first = pattern[0] ?? 0;
  if (fits((place) => place ^ first)) return dpp(ir, word, DPP_ROW_XMASK | first);
  if (fits(() => first)) return dpp(ir, word, DPP_ROW_SHARE | first);
  return permlane(ir, "permlane16", word, pattern);
}

function dpp(ir: Builder, value: Value, control: number, kept = poison(value.type), quads = 0xf): Value {
  return ir.intrinsic(value.type, "amdgcn.update.dpp", kept, value, control, 0xf, quads, TRUE);
}

function permlane(ir: Builder, name: string, word: Value, pattern: RowPattern): Value {
  const nibbles = (places: RowPattern): Value =>
    constant(
      i32,
      places.reduce<number>((bits, source = 0, place) => bits | (source << (4 * place)), 0),
    );
  const [low, high] = [nibbles(pattern.slice(0, 8)), nibbles(pattern.slice(8))];
  return ir.intrinsic(i32, `amdgcn.${name}`, poison(i32), word, low, high, FALSE, TRUE);
}
