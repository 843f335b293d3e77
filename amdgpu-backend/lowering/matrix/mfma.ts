// Products on MFMA, where a warp may be alone in its wave. The large shapes spread a matrix over all 64 lanes, but in the
// shape 4x4x4, each quad multiplies on its own. From the CDNA 3 manual: lane i of a quad supplies row i and column i,
// and register v of its tile gets row v times that column. With CBSZ 1, two quads take their rows from the one that ABID
// names.
//
// Here those two quads have rows 2p and 2p + 1 of two bands, with p = lane / 8, and each supplies half of a step along
// k. There is a tile for each band of columns and each two bands of rows.
//
// MFMA also writes to lanes that are inactive, whose registers a warp that is elsewhere may still need. So it runs only
// with the whole wave, and otherwise a routine does the same in the active lanes.
import { at, range } from "../../../support/collections.js";
import { multipliedAs } from "../../analysis/matrix-products.js";
import type { Builder } from "../../llvm/ir/builder.js";
import { f16, f32, i16, i32, TRUE, type Value, vector } from "../../llvm/ir/values.js";
import type { FunctionContext } from "../function-context.js";
import { routine, type Routine } from "../routines.js";
import { waveBallot } from "../warp/lanes.js";
import { exchange, readOctetLane } from "../warp/permutations.js";
import { dotOfWords } from "./dot-products.js";
import { gatherSteps, type Supply } from "./factors.js";
import type { Factor } from "./fragments.js";
import { reuse } from "../reuse.js";
import type { TileOperations } from "./tiles.js";

const ROWS: Supply = {
  row: [
    [0, 1, 0],
    [3, 2, 1],
  ],
  band: 1,
  half: 2,
};

/** Lane i supplies column 2 (i % 4) + (i / 4) % 2, so that each sum is four lanes at most from where NVIDIA has it. */
const COLUMNS: Supply = {
  row: [
    [0, 2, 1],
    [2, 1, 0],
  ],
  band: 3,
};

/** The words that a lane supplies for one tile: two of its row for each four of its column. */
interface Operands {
  readonly type: string;
  readonly row: readonly Value[];
  readonly column: readonly Value[];
}

export const mfma: TileOperations = {
  typesOf: ({ left, right }) =>
    range(right.bands.length * Math.ceil(left.bands.length / 2)).map(() =>
      vector(multipliedAs(left.type).endsWith("8") ? i32 : f32, 4),
    ),

  multiply({ fn, ir, instruction }, { left, right }, tiles) {
    const rows = range(tiles.length / right.bands.length).map((pair) => wordsOf(fn, ROWS, left, 2 * pair, 2));
    const operands = right.bands.flatMap((_, band) => {
      const column = wordsOf(fn, COLUMNS, right, band, 1);
      return rows.map((row) => ({ type: multipliedAs(left.type), row, column }));
    });
    const onMatrixUnit = (): Value[] => tiles.map((tile, index) => addOnMfma(ir, at(operands, index), tile));
    if (fn.mir.wholeWave?.has(instruction)) return onMatrixUnit();
    const inLanes = (): Value[] => tiles.map((tile, index) => addByCall(fn, at(operands, index), tile));
    return ir.among(ir.resize(ir.icmp("ne", waveBallot(ir, TRUE), -1), i32), [onMatrixUnit, inLanes]);
  },

  spread: (ir, { registers, rowBands }) =>
    registers.flatMap((tile) =>
      range(Math.min(rowBands, 2)).flatMap((band) =>
        exchange(ir, ir.extract(tile, 2 * band), ir.extract(tile, 2 * band + 1), 4),
      ),
    ),
};

function wordsOf(fn: FunctionContext, supply: Supply, factor: Factor, first: number, count: number): readonly Value[] {
  const bands = factor.bands.slice(first, first + count);
  return reuse(fn, `${supply.band} ${factor.type} ${bands.length}`, bands.flat(), () =>
    gatherSteps(fn, supply, factor.type, bands).flat(),
  );
}

/** Which word of a row meets a word of a column, and which of the two quads has it. */
function meeting(columnWord: number): { word: number; quad: number } {
  return { word: 2 * (columnWord >> 2) + (columnWord & 1), quad: (columnWord >> 1) & 1 };
}

function addOnMfma(ir: Builder, { type, row, column }: Operands, initial: Value): Value {
  const element = { f16, bf16: i16 }[type];
  const name = { f16: "f32.4x4x4f16", bf16: "f32.4x4x4bf16.1k" }[type] ?? "i32.4x4x4i8";
  const fourElements = (words: readonly Value[], first: number): Value =>
    element ? ir.bitcast(ir.pack(words.slice(first, first + 2)), vector(element, 4)) : at(words, first);
  return column.reduce((tile, _, index) => {
    if (element && index % 2 === 1) return tile;
    const { word, quad } = meeting(index);
    const factors = [fourElements(row, word), fourElements(column, index)];
    return ir.intrinsic(tile.type, `amdgcn.mfma.${name}`, ...factors, tile, 1, quad, 0);
  }, initial);
}

function addInLanes(ir: Builder, { type, row, column }: Operands, tile: Value): Value {
  const sums = ir.unpack(tile, tile.type.element ?? i32).map((initial, register) =>
    column.reduce((sum, own, index) => {
      const { word, quad } = meeting(index);
      const other = readOctetLane(ir, at(row, word), 4 * quad + register);
      return dotOfWords(ir, type, [other, true], [own, true], sum);
    }, initial),
  );
  return ir.pack(sums);
}

const routines = new Map<string, Routine>();

function addByCall({ ir, environment }: FunctionContext, { type, row, column }: Operands, tile: Value): Value {
  const name = `mfma.${type}.${column.length}`;
  const args = [tile, ...row, ...column];
  const emit = (own: Builder, [initial = tile, ...words]: readonly Value[]): Value =>
    addInLanes(own, { type, row: words.slice(0, row.length), column: words.slice(row.length) }, initial);
  const params = args.map((each) => each.type);
  const callee = routines.get(name) ?? routine(name, tile.type, params, emit);
  routines.set(name, callee);
  return callee.call(ir, environment, args);
}
