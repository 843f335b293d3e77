// wmma.load and wmma.store, where a matrix lies at one address with a stride.
import { parseShape } from "../../../ptx-frontend/matrix-shapes.js";
import { at, range } from "../../../support/collections.js";
import { constant, i32, int, type Value } from "../../llvm/ir/values.js";
import type { InstructionContext } from "../instruction-context.js";
import { irType } from "../value-types.js";
import { laneFields } from "../warp/lanes.js";
import { isTransposed, positionsOf } from "./fragments.js";
import { type ElementPointers, gather, loadRegister, memoryHere, scatter } from "./memory.js";

export function loadMatrix(context: InstructionContext): Value[] {
  const { ir, modifiers, type, instruction } = context;
  const rows = new StridedRows(context);
  const register = type.bits < 32 ? i32 : irType(type);
  if (modifiers.matrix === "c")
    return rows.ofSums().flatMap((pointers) => ir.unpack(gather(ir, int(2 * type.bits), pointers), register));

  const length = instruction.mnemonic.destinations[0]?.length ?? 0;
  const perWord = register.bits / type.bits;
  // The manual aligns each row to the fragment's size.
  const source = memoryHere(context.fn, rows.areWhole, 4 * length, ({ row, step, firstWord, words }) =>
    rows.find(row, 0, ir.mul(firstWord, perWord), 4 * step * perWord, words * perWord),
  );
  const registers = positionsOf(modifiers, modifiers.matrix as "a" | "b", type.name).map(({ band, step }) =>
    loadRegister(context.fn, register, { source, firstRow: 8 * band, step }, () => rows.ofLane(band, step, perWord)),
  );
  return range(length).map((index) => at(registers, index % registers.length));
}

export function storeMatrix(context: InstructionContext): void {
  const { ir, type } = context;
  const registers = context.values(1);
  const pointers = new StridedRows(context).ofSums();
  const pairs =
    type.bits < 32 ? registers : pointers.map((_, index) => ir.concatenate(registers.slice(2 * index, 2 * index + 2)));
  scatter(ir, pairs, (index) => at(pointers, index));
}

/** Rows are what bands are made of, so for B they are its columns. */
class StridedRows {
  /** Whether a row's elements follow each other in memory. */
  readonly areWhole: boolean;
  private readonly start: Value;
  /** The stride in bytes. */
  private readonly pitch: Value;

  constructor(private readonly context: InstructionContext) {
    const { modifiers, instruction } = context;
    const { matrix, layout } = modifiers;
    const { m, n, k } = parseShape(modifiers.shape);
    const [rows, columns] = matrix === "a" ? [m, k] : matrix === "b" ? [k, n] : [m, n];
    const last = instruction.sources.length - 1;
    const stride = context.has(last) ? context.value(last) : constant(i32, layout === "row" ? columns : rows);
    this.areWhole = (layout === "row") !== (matrix === "b" || (matrix !== "a" && isTransposed(modifiers)));
    this.start = context.pointer(0);
    this.pitch = this.inBytes(stride);
  }

  /**
   * Of `length` elements of a row. Each coordinate is a value plus a constant, which an access can carry as its offset.
   */
  find(row: Value, moreRows: number, column: Value, moreColumns: number, length: number): ElementPointers {
    const { ir, type } = this.context;
    const [line, element] = this.areWhole ? [row, column] : [column, row];
    const first = ir.offset(
      this.start,
      ir.add(ir.mul(ir.resize(line, this.pitch.type), this.pitch), this.inBytes(element)),
    );
    const further = (lines: number, elements: number): Value =>
      ir.offset(ir.offset(first, ir.mul(this.pitch, lines)), (elements * type.bits) / 8);
    return this.areWhole
      ? [further(moreRows, moreColumns)]
      : range(length).map((next) => further(moreColumns + next, moreRows));
  }

  /** Of this lane's `length` elements in a band, where the lanes of a quad take turns along the row. */
  ofLane(band: number, turn: number, length: number): ElementPointers {
    const { ir } = this.context;
    return this.find(
      laneFields(ir, [2, 3, 0]),
      8 * band,
      laneFields(ir, [0, 2, Math.log2(length)]),
      4 * turn * length,
      length,
    );
  }

  /** Of each pair of sums. */
  ofSums(): ElementPointers[] {
    const { m, n } = parseShape(this.context.modifiers.shape);
    const bands = Math.max(m, n) / 8;
    return range((m * n) / 64).map((index) => this.ofLane(index % bands, Math.floor(index / bands), 2));
  }

  private inBytes(elements: Value): Value {
    const { ir, type } = this.context;
    const wide = ir.resize(elements, int(this.start.type.bits));
    return type.bits < 8 ? ir.lshr(wide, Math.log2(8 / type.bits)) : ir.mul(wide, type.bits / 8);
  }
}
