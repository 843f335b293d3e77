// What ldmatrix and wmma.load have in common. A load is emitted only in the layouts that something turns out to need.
import { at, range } from "../../../support/collections.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { i32, int, type Type, type Value, vector } from "../../llvm/ir/values.js";
import type { Point } from "../../mir/cfg.js";
import type { Operation } from "../../mir/statements.js";
import type { FunctionContext } from "../function-context.js";
import { warpBarrier } from "../memory/ordering.js";
import { perFunction } from "../per-function.js";
import { identityOf } from "./reuse.js";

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
  readonly from: RowAddresses;
  readonly firstRow: number;
  readonly isTaken: Value;
}

/** Each lane has a row's address, as a value and a constant. */
export interface RowAddresses {
  readonly base: Value;
  readonly offset: bigint;
}

/** The memory that one instruction loads. */
export interface MatrixMemory extends Point {
  readonly addresses?: RowAddresses;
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

export function memoryHere(
  { ir, block, index }: FunctionContext,
  hasWholeRows: boolean,
  rowAlignment: number,
  find: (slice: RowSlice) => ElementPointers,
): MatrixMemory {
  const bookmark = ir.bookmark();
  const load = (slice: RowSlice): Value[] => {
    const [pointers, { words }] = [find(slice), slice];
    const align = Math.min(rowAlignment, 4 * words);
    if (hasWholeRows) return ir.unpack(ir.load(vector(i32, words), at(pointers, 0), { align }), i32);
    const length = pointers.length / words;
    const wordAt = (word: number): Value => gather(ir, i32, pointers.slice(word * length, (word + 1) * length));
    return ir.unpack(
      ir.loadTogether(pointers, vector(i32, words), () => ir.pack(range(words).map(wordAt))),
      i32,
    );
  };
  return { block, index, hasWholeRows, load: (slice) => ir.insertAt(bookmark, () => load(slice)) };
}

/** Whether the later of two instructions could do the earlier one's loads too, of rows that lie `stride` apart. */
export function mayBorrow(later: MatrixMemory, earlier: MatrixMemory, stride: number): boolean {
  if (!later.addresses || later.block !== earlier.block || later.hasWholeRows !== earlier.hasWholeRows) return false;
  // Two registers of addresses are interleaved by eights, so a slice must not have rows of both an odd and an even matrix.
  if (later.hasWholeRows && stride % 16 !== 0 && !haveOneBase(later.addresses, earlier.addresses)) return false;
  return !later.block.statements.slice(earlier.index, later.index).some(mayChangeMemory);
}

export function haveOneBase({ base }: RowAddresses, other: RowAddresses | undefined): boolean {
  return other !== undefined && identityOf(base) === identityOf(other.base);
}

function mayChangeMemory(statement: Operation): boolean {
  if (statement.kind !== "instruction") return true;
  const { writesMemory, isFence, isBarrier, convergence } = statement.mnemonic.properties;
  return writesMemory || isFence || isBarrier || (convergence !== "none" && convergence !== "aligned");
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
  const load = (pointer: Value): Value => ir.load(int(type.bits / pointers.length), pointer);
  return ir.loadTogether(pointers, type, () => ir.bitcast(ir.concatenate(pointers.map(load)), type));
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
