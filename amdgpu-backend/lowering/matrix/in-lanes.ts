// Products without matrix hardware: each lane fetches its own rows and columns, a word at a time in the order of k.
import type { Modifiers } from "../../../ptx-frontend/forms.js";
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { constant, f32, i32, type Value } from "../../llvm/ir/values.js";
import { fusedSum } from "../float/directed-rounding.js";
import { fma } from "../float/operations.js";
import { roundingOf } from "../float/rounding.js";
import type { InstructionContext } from "../instruction-context.js";
import { laneFields, readLane } from "../warp/lanes.js";
import { readQuadLane } from "../warp/permutations.js";
import { dotOfWords } from "./dot-products.js";
import { type Product, widenWord } from "./fragments.js";
import { originOf } from "./memory.js";
import { isLong, runOfProducts } from "./pacing.js";
import { reuse } from "../reuse.js";

/** The tensor cores ignore the rest of a tf32's bits. */
const TF32_BITS = 0xffffe000;

/** Where a product is emitted: in its own function, or in a routine. */
interface Arithmetic {
  readonly ir: Builder;
  readonly modifiers: Modifiers;
}

/** Gives a lane the words that it needs of one register of a factor. */
export type Fetch = (register: Value, type: string) => readonly Value[];

export function multiplyInLanes(
  context: InstructionContext,
  product: Product,
  initial: readonly Value[],
): readonly Value[] {
  const { ir, fn, modifiers } = context;
  const arithmetic = { ir, modifiers };
  const { type } = product.left;
  const isCheap = /^(?:b?f16|tf32)$/.test(type) || (/^[su]8$/.test(type) && fn.target.hasDotProducts);
  if (!isCheap || modifiers.sparse) return multiplyInLoops(context, arithmetic, product, initial);
  const rows: Fetch = (register, held) => reuse(fn, `row ${held}`, [register], () => readRow(ir, register, held));
  const columns: Fetch = (register, held) => wholeColumns(context, register, held);
  // LLVM would sink the arithmetic to where the sums are read, and spill all the factors on the way.
  return multiplyUnrolled(arithmetic, product, initial, rows, columns).map((sum) => ir.pinned(sum));
}

/** `rows` has a word for each band of A, and `columns` one for each sum. */
function addWords(
  arithmetic: Arithmetic,
  product: Product,
  sums: readonly Value[],
  rows: Value[],
  columns: Value[],
): Value[] {
  return sums.map((sum, index) =>
    dot(arithmetic, product, at(rows, (index >> 1) % rows.length), at(columns, index), sum),
  );
}

export function multiplyUnrolled(
  arithmetic: Arithmetic,
  product: Product,
  initial: readonly Value[],
  rowOf: Fetch,
  columnsOf: Fetch,
): readonly Value[] {
  const { left, right } = product;
  return range(at(left.bands, 0).length).reduce((sums, step) => {
    const rows = left.bands.map((band) => rowOf(at(band, step), left.type));
    const columns = right.bands.map((band) => columnsOf(at(band, step), right.type));
    return range(4).reduce((sofar, word) => {
      const pairs = columns.flatMap((words) => left.bands.flatMap(() => [at(words, word), at(words, 4 + word)]));
      return addWords(
        arithmetic,
        product,
        sofar,
        rows.map((words) => at(words, word)),
        pairs,
      );
    }, sums);
  }, initial);
}

function multiplyInLoops(
  context: InstructionContext,
  arithmetic: Arithmetic,
  product: Product,
  initial: readonly Value[],
): readonly Value[] {
  const { ir, modifiers } = context;
  const { left, right } = product;
  const forEachRowBand = (pair: readonly Value[]): Value[] => left.bands.flatMap(() => pair);
  const steps = range(at(left.bands, 0).length);
  const selectors = modifiers.sparse ? sparseSelectors(context, product) : undefined;
  const columnsOf = (band: readonly Value[], step: number, word: Value): Value[] => {
    if (!selectors) return forEachRowBand(readColumns(ir, at(band, step), word));
    const spans = sparseColumns(
      ir,
      band.slice(2 * step).map((each) => significant(ir, each, right.type)),
      word,
    );
    const picks = selectors.map((row) => readQuadLane(ir, at(row, step), word));
    return picks.flatMap((pick) => spans.map(([low, high]) => ir.intrinsic(i32, "amdgcn.perm", high, low, pick)));
  };
  return steps.reduce(
    (sums, step) =>
      loopOverWords(ir, sums, (sofar, word) => {
        const rows = left.bands.map((band) => readQuadLane(ir, significant(ir, at(band, step), left.type), word));
        return addWords(
          arithmetic,
          product,
          sofar,
          rows,
          right.bands.flatMap((band) => columnsOf(band, step, word)),
        );
      }),
    initial,
  );
}

function significant(ir: Builder, word: Value, type: string): Value {
  return type === "tf32" ? ir.and(word, TF32_BITS) : word;
}

/** The four words of this lane's row in a register of A. */
export function readRow(ir: Builder, register: Value, type: string): Value[] {
  const own = significant(ir, register, type);
  return range(4).map((word) => readQuadLane(ir, own, constant(i32, word)));
}

/** The four words of each of this lane's two columns in a register of B. */
export function readWholeColumns(ir: Builder, register: Value, type: string): Value[] {
  const own = significant(ir, register, type);
  return range(8).map((lane) => readLane(ir, own, laneFields(ir, [0, 2, 3]), lane));
}

/** The same, from an earlier product or straight from memory where that is possible. */
function wholeColumns(context: InstructionContext, register: Value, type: string): readonly Value[] {
  const { ir, fn } = context;
  return reuse(fn, `columns ${type}`, [register], () => {
    const origin = originOf(fn, register);
    // Eight registers for one are too many to hold from an earlier block, or for a long run of products.
    if (origin?.source.hasWholeRows && origin.source.block === fn.block && !isLong(runOfProducts(context))) {
      const { source, firstRow, step } = origin;
      return [firstRow, firstRow + 1].flatMap((column) => {
        const row = ir.invariant(`column ${column}`, () => ir.add(laneFields(ir, [0, 2, 1]), column));
        return source
          .load({ row, step, firstWord: constant(i32, 0), words: 4 })
          .map((word) => significant(ir, word, type));
      });
    }
    return readWholeColumns(ir, register, type);
  });
}

function loopOverWords(
  ir: Builder,
  initial: readonly Value[],
  round: (sums: readonly Value[], word: Value) => readonly Value[],
): readonly Value[] {
  const [word, stackSlots] = [ir.stackSlot(i32), initial.map(({ type }) => ir.stackSlot(type))];
  const set = (sums: readonly Value[]): void =>
    stackSlots.forEach((stackSlot, index) => stackSlot.set(at(sums, index)));
  const get = (): Value[] => stackSlots.map((stackSlot) => stackSlot.get());
  word.set(constant(i32, 0));
  set(initial);
  ir.repeatUntil(() => {
    const current = word.get();
    set(round(get(), current));
    word.set(ir.add(current, 1));
    return ir.icmp("eq", current, 3);
  });
  return get();
}

/** One word of each of this lane's two columns. */
function readColumns(ir: Builder, register: Value, word: Value): Value[] {
  const lane = ir.or(laneFields(ir, [0, 2, 3]), word);
  return [0, 4].map((offset) => readLane(ir, register, lane, offset));
}

/** For each of this lane's two columns, the two words of B that one word of a sparse A spans. */
function sparseColumns(ir: Builder, registers: readonly Value[], word: Value): [Value, Value][] {
  const inSecond = ir.icmp("uge", word, 2);
  const register = ir.select(inSecond, at(registers, 1), at(registers, 0));
  const first = ir.shl(ir.and(word, 1), 1);
  const [low, high] = [readColumns(ir, register, first), readColumns(ir, register, ir.or(first, 1))];
  return low.map((each, column) => [each, at(high, column)]);
}

/** For each register of a sparse A, the v_perm_b32 selector of the bytes of B that its elements multiply. */
function sparseSelectors(context: InstructionContext, { left }: Product): Value[][] {
  const { ir } = context;
  const steps = at(left.bands, 0).length;
  // Indices choose bytes for the narrow types and halves for the others, of which a word has half as many.
  const choosesBytes = !/^(?:b?f16|tf32)$/.test(left.type);
  const holders = choosesBytes ? 2 * steps : steps;
  const selector = context.constant(4);
  if (selector < 0 || selector * holders >= 4) context.refuse(`the sparsity selector ${selector}`);
  const metadata = context.value(3);
  return left.bands.map((_, band) =>
    range(steps).map((step) => {
      const holder = selector * holders + (choosesBytes ? 2 * step + band : step);
      const position = choosesBytes ? laneFields(ir, [0, 2, 3]) : ir.add(laneFields(ir, [0, 2, 2]), 16 * band);
      const indices = ir.lshr(readQuadLane(ir, metadata, constant(i32, holder)), position);
      const index = (which: number, shift: number): Value => ir.shl(ir.and(ir.lshr(indices, 2 * which), 3), shift);
      if (!choosesBytes) return ir.add(ir.mul(ir.or(index(0, 0), index(1, 16)), 0x0202), 0x01000100);
      return range(4).reduce((bytes, which) => ir.or(index(which, 8 * which), bytes), constant(i32, 0x04040000));
    }),
  );
}

/** `sum` plus the products of the elements of two registers. */
function dot({ ir, modifiers }: Arithmetic, { left, right }: Product, a: Value, b: Value, sum: Value): Value {
  const add = (x: Value, y: Value, total: Value): Value => {
    const type = multipliedAs(left.type);
    switch (type) {
      case "tf32":
        return fma(ir, ir.bitcast(x, f32), ir.bitcast(y, f32), total);
      case "f64":
        return fusedSum(ir, x, y, total, roundingOf(modifiers.rounding));
      case "b1":
        return ir.add(ir.intrinsic(i32, "ctpop", ir[modifiers.logic as "and" | "xor"](x, y)), total);
      default:
        return dotOfWords(ir, type, [x, left.type.startsWith("s")], [y, right.type.startsWith("s")], total);
    }
  };
  const others = widenWord(ir, b, right.type);
  return widenWord(ir, a, left.type).reduce((total, word, index) => add(word, at(others, index), total), sum);
}
