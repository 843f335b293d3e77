// What ldmatrix and wmma.load have in common. A load is emitted only in the layouts that something turns out to need.
import type { Block } from "../../analysis/flow-graph.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, int, type Type, type Value, vector } from "../../llvm/ir/values.js";
import type { Frame } from "../../lowering/frame.js";
import { perFunction } from "../../lowering/per-function.js";
import { warpBarrier } from "../ordering.js";
import { at, range } from "./fragments.js";
import { identityOf } from "./reuse.js";

/** Where some elements lie: all together, or each on its own. */
export type Spots = readonly Value[];

/** Some words of each lane's choice of row, in one step along k. Both values depend on the lane alone. */
export interface Stretch {
  readonly row: Value;
  readonly step: number;
  readonly firstWord: Value;
  readonly words: number;
}

/** The memory that one instruction loads. */
export interface Source {
  readonly block: Block;
  /** Whether a row's elements follow each other, so that one access loads a stretch. */
  readonly hasWholeRows: boolean;
  /** Gives what was there when the instruction ran. */
  load(stretch: Stretch): Value[];
}

/** What a factor's register was loaded from. */
export interface Origin {
  readonly source: Source;
  readonly firstRow: number;
  readonly step: number;
}

const origins = perFunction(() => new Map<Value, Origin>());

export function originOf(frame: Frame, register: Value): Origin | undefined {
  return origins(frame).get(identityOf(register));
}

export function sourceHere(
  { ir, block }: Frame,
  hasWholeRows: boolean,
  rowAlignment: number,
  find: (stretch: Stretch) => Spots,
): Source {
  const bookmark = ir.bookmark();
  const load = (stretch: Stretch): Value[] => {
    const [spots, { words }] = [find(stretch), stretch];
    const align = Math.min(rowAlignment, 4 * words);
    if (hasWholeRows) return ir.unpack(ir.load(vector(i32, words), at(spots, 0), { align }), i32);
    const length = spots.length / words;
    return range(words).map((word) => gather(ir, i32, spots.slice(word * length, (word + 1) * length)));
  };
  return { block, hasWholeRows, load: (stretch) => ir.insertAt(bookmark, () => load(stretch)) };
}

export function loadRegister(frame: Frame, type: Type, origin: Origin, find: () => Spots): Value {
  const { ir } = frame;
  const register = at(
    ir.deferred(type, 1, () => [gather(ir, type, find())]),
    0,
  );
  origins(frame).set(register, origin);
  return register;
}

export function gather(ir: Builder, type: Type, spots: Spots): Value {
  return ir.bitcast(ir.concatenate(spots.map((spot) => ir.load(int(type.bits / spots.length), spot))), type);
}

/** Other lanes' accesses, before and after, are not LLVM's to reorder around these. */
export function scatter(ir: Builder, values: readonly Value[], find: (index: number) => Spots): void {
  warpBarrier(ir);
  values.forEach((value, index) => {
    const spots = find(index);
    ir.unpack(value, int(value.type.bits / spots.length)).forEach((part, which) => ir.store(part, at(spots, which)));
  });
  warpBarrier(ir);
}
