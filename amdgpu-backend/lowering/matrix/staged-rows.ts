// `ldmatrix.trans` in the LDS overflow build, where each of its 16-bit loads would have to find out where its element
// lies. Each lane loads its own row whole instead, and writes it as a column of its warp's staging area, which is known
// to be in LDS. The matrices then lie there transposed, and are read by whole rows.
import { range } from "../../../support/collections.js";
import { i16, i32, type Value, vector } from "../../llvm/ir/values.js";
import { WARP_SIZE } from "../../targets.js";
import type { InstructionContext } from "../instruction-context.js";
import { LdsOverflowBuilder } from "../memory/lds-overflow.js";
import { STAGED_BYTES } from "../memory/lds-slots.js";
import { loadInRun } from "../memory/load-runs.js";
import { warpBarrier } from "../memory/ordering.js";
import { threadIndex } from "../special-registers.js";
import { laneFields, laneSatisfies } from "../warp/lanes.js";
import { type ElementPointers, loadRegister, memoryHere, type RowSlice } from "./memory.js";

/** Each row holds its registers until the run ends. */
const LONGEST_RUN = 16;
/** A line of the staging area has one element from each lane, and so one row of each of four matrices. */
const LINE_BYTES = 2 * WARP_SIZE;
const ROW_BYTES = LINE_BYTES / 4;

/** Undefined if the instruction must load its elements where they lie. */
export function loadStagedRows(context: InstructionContext): Value[] | undefined {
  const { ir, fn, modifiers } = context;
  if (!(ir instanceof LdsOverflowBuilder) || !modifiers.trans || fn.plan.stagingBytes === 0) return undefined;
  const matrices = Number(modifiers.count?.slice(1));
  const isGiven = (): Value => laneSatisfies(ir, (lane) => lane < 8 * matrices);
  const ownRow = loadInRun(context, { type: vector(i32, 4), longest: LONGEST_RUN, isGiven });
  if (!ownRow) return undefined;

  const inStaging = (name: string, offset: () => Value, warp?: number): Value =>
    ir.invariant(`staged ${name} ${String(warp)}`, () => {
      const own = ir.and(threadIndex(fn), -WARP_SIZE);
      const firstThread = warp === undefined ? own : ir.or(ir.and(own, ~WARP_SIZE), WARP_SIZE * warp);
      return ir.staging(ir.add(ir.mul(firstThread, STAGED_BYTES), offset()));
    });
  const column = inStaging("column", () => laneFields(ir, [0, 5, 1]));
  warpBarrier(ir);
  ir.unpack(ownRow, i16).forEach((element, line) => ir.store(element, ir.offset(column, LINE_BYTES * line)));
  warpBarrier(ir);

  const find = ({ row, firstWord, warp }: RowSlice): ElementPointers => {
    const start = (): Value => ir.add(ir.mul(ir.and(row, 7), LINE_BYTES), ir.mul(ir.lshr(row, 3), ROW_BYTES));
    return [inStaging(`${row.text} ${firstWord.text}`, () => ir.add(start(), ir.shl(firstWord, 2)), warp)];
  };
  const source = { ...memoryHere(fn, true, ROW_BYTES, find), isStaged: true };
  const ofFirstRegister = (): Value => inStaging("register", () => laneFields(ir, [2, 3, 6], [0, 2, 2]));
  return range(matrices).map((matrix) =>
    loadRegister(fn, i32, { source, firstRow: 8 * matrix, step: 0 }, () => [
      ir.offset(ofFirstRegister(), ROW_BYTES * matrix),
    ]),
  );
}
