// What ldmatrix and wmma.load have in common. A load is emitted only in the layouts that something turns out to need.
import { at, range } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, int, type Type, type Value, vector } from "../../llvm/ir/values.js";
import type { Point } from "../../mir/cfg.js";
import { separatesLoads } from "../../mir/hoisting.js";
import type { FunctionContext } from "../function-context.js";
import { warpBarrier } from "../memory/ordering.js";
import type { BasedAddress } from "../memory/shared-bases.js";
import { perFunction } from "../per-function.js";
import { identityOf } from "../reuse.js";

/** Where some elements lie: all together, or each on its own. */
export type ElementPointers = readonly Value[];

/** Some words of each lane's choice of row, in one step along k. Both values depend on the lane alone. */
export interface RowSlice {
  readonly row: Value;
  readonly step: number;
  readonly firstWord: Value;
  readonly words: number;
  /** Of the two in a wave, whose matrix it is. By default it is the lane's own. */
  readonly warp?: number;
  readonly borrowed?: Borrowed;
}

/** The lanes in which `isTaken` is 1 read the same row of the same matrix of an earlier `ldmatrix`. */
export interface Borrowed {
  readonly from: BasedAddress;
  readonly firstRow: number;
  readonly isTaken: Value;
}

/** The memory that one instruction loads. */
export interface MatrixMemory extends Point {
  /** Of `ldmatrix`, where each lane has a row's. */
  readonly addresses?: BasedAddress;
  /** Whether it is the copy that `staged-rows.ts` has made of what `ldmatrix` names. */
  readonly isStaged?: boolean;
  /** Whether each product widens its factors anew, so that they take few registers in between. */
  readonly isCompact?: boolean;
  /** Whether a row's elements follow each other, so that one access loads a slice. */
  readonly hasWholeRows: boolean;
  /** Gives what was there when the instruction ran. */
  load(slice: RowSlice): Value[];
}

/** What a factor's register was loaded from. */
export interface LoadedFrom {
  readonly source: MatrixMemory;
  readonly firstRow: number;
  readonly step: number;
}

const origins = perFunction(() => new Map<Value, LoadedFrom>());

export function originOf(fn: FunctionContext, register: Value): LoadedFrom | undefined {
  return origins(fn).get(identityOf(register));
}

export function isCompact(fn: FunctionContext, register: Value): boolean {
  return originOf(fn, register)?.source.isCompact === true;
}

export function memoryHere(
  { ir, block, index }: FunctionContext,
  hasWholeRows: boolean,
  rowAlignment: number,
  find: (slice: RowSlice) => ElementPointers,
  addresses?: BasedAddress,
): MatrixMemory {
  const loadAll = (slices: readonly RowSlice[], words: number): Value[] => {
    const pointers = slices.flatMap(find);
    if (!hasWholeRows) return gatherAll(ir, i32, words * slices.length, pointers);
    const toWords = (rows: Value[]): Value[] => rows.flatMap((row) => ir.unpack(row, i32));
    return ir.loadTogether(vector(i32, words), pointers, toWords, { align: Math.min(rowAlignment, 4 * words) });
  };
  const slices = new Slices(ir, loadAll);
  return { block, index, addresses, hasWholeRows, load: (slice) => slices.load(slice) };
}

/** Slices of as many words each. */
interface Batch {
  readonly words: number;
  readonly slices: RowSlice[];
  loaded?: readonly Value[];
}

/** Those that are asked for before the first is used load together, at the place where this was made. */
class Slices {
  private readonly bookmark: number;
  /** Products on different paths may want the same slice, which would otherwise be held twice. */
  private readonly known = new Map<string, Value[]>();
  private batch: Batch | undefined;

  constructor(
    private readonly ir: Builder,
    private readonly loadAll: (slices: readonly RowSlice[], words: number) => Value[],
  ) {
    this.bookmark = ir.bookmark();
  }

  load(slice: RowSlice): Value[] {
    if (slice.borrowed) return this.add(slice);
    const key = [slice.row.text, slice.step, slice.firstWord.text, slice.words, slice.warp].join();
    const loaded = this.known.get(key) ?? this.add(slice);
    this.known.set(key, loaded);
    return loaded;
  }

  private add(slice: RowSlice): Value[] {
    const { words } = slice;
    if (this.batch?.words !== words || this.batch.loaded) this.batch = { words, slices: [] };
    const { batch } = this;
    const first = words * (batch.slices.push(slice) - 1);
    const emit = (): Value[] => (batch.loaded ??= this.loadAll(batch.slices, words)).slice(first, first + words);
    return this.ir.deferred(i32, words, emit, this.bookmark);
  }
}

/** Whether the later of two instructions could do the earlier one's loads too, of rows that lie `stride` apart. */
export function mayBorrow(later: MatrixMemory, earlier: MatrixMemory, stride: number): boolean {
  if (!later.addresses || later.block !== earlier.block || later.hasWholeRows !== earlier.hasWholeRows) return false;
  // Two registers of addresses are interleaved by eights, so a slice must not have rows of both an odd and an even matrix.
  if (later.hasWholeRows && stride % 16 !== 0 && !haveOneBase(later.addresses, earlier.addresses)) return false;
  return !later.block.statements.slice(earlier.index, later.index).some(separatesLoads);
}

export function haveOneBase({ base }: BasedAddress, other: BasedAddress | undefined): boolean {
  return other !== undefined && identityOf(base) === identityOf(other.base);
}

export function loadRegister(fn: FunctionContext, type: Type, origin: LoadedFrom, find: () => ElementPointers): Value {
  const { ir } = fn;
  const register = at(
    ir.deferred(type, 1, () => [gather(ir, type, find())]),
    0,
  );
  origins(fn).set(register, origin);
  return register;
}

export function gather(ir: Builder, type: Type, pointers: ElementPointers): Value {
  return at(gatherAll(ir, type, 1, pointers), 0);
}

/** Each of the values is made of as many elements as the others. */
function gatherAll(ir: Builder, type: Type, count: number, pointers: ElementPointers): Value[] {
  const length = pointers.length / count;
  const join = (elements: Value[]): Value[] =>
    range(count).map((index) => ir.bitcast(ir.concatenate(elements.slice(index * length, (index + 1) * length)), type));
  return ir.loadTogether(int(type.bits / length), pointers, join);
}

/** Other lanes' accesses, before and after, are not LLVM's to reorder around these. */
export function scatter(ir: Builder, values: readonly Value[], find: (index: number) => ElementPointers): void {
  warpBarrier(ir);
  values.forEach((value, index) => {
    const pointers = find(index);
    ir.unpack(value, int(value.type.bits / pointers.length)).forEach((part, which) =>
      ir.store(part, at(pointers, which)),
    );
  });
  warpBarrier(ir);
}
