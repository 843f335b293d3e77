import matrix from "../../../ptx-frontend/instructions/matrix.js";
import { at } from "../../../support/collections.js";
import { fitsTiles } from "../../analysis/matrix-products.js";
import { constant, i32, type Value } from "../../llvm/ir/values.js";
import { TILE_FORMS } from "../../mir/instructions.js";
import type { InstructionContext } from "../instruction-context.js";
import { gatherRows, multiplyOnTiles, spreadRows } from "../matrix/accumulators.js";
import { loadRows, storeRows } from "../matrix/addressed-rows.js";
import { multiplyByCall } from "../matrix/by-call.js";
import { packSums, productOf, unpackSums } from "../matrix/fragments.js";
import { multiplyInLanes } from "../matrix/in-lanes.js";
import { paceProduct, runOfProducts } from "../matrix/pacing.js";
import { multiplyInQuadPairs } from "../matrix/quad-pairs.js";
import { loadStagedRows } from "../matrix/staged-rows.js";
import { loadMatrix, storeMatrix } from "../matrix/strided-rows.js";
import { IN_EITHER_MODE, lowering } from "../rules.js";
import { laneFields, laneSatisfies, readLane } from "../warp/lanes.js";

/** So many products of halves take about half of the instruction cache. */
const MOST_IN_LINE = 64;

function multiplyWithoutTiles(context: InstructionContext): readonly Value[] {
  const { ir, modifiers } = context;
  const isOfHalves = context.opcode === "mma" && !modifiers.sparse && /^b?f16$/.test(modifiers.atype ?? "");
  if (isOfHalves && runOfProducts(context).length > MOST_IN_LINE) return multiplyByCall(context);
  paceProduct(context);
  const product = productOf(modifiers, context.values(0), context.values(1));
  const addends = unpackSums(ir, context.values(2), modifiers.ctype);
  // PTX had `.satfinite` on floats up to 6.4. There it has no effect on an H100.
  if (!modifiers.satfinite || modifiers.dtype !== "s32")
    return packSums(ir, multiplyInLanes(context, product, addends), modifiers.dtype);
  const zeros = addends.map(() => constant(i32, 0));
  return multiplyInLanes(context, product, zeros).map((sum, index) =>
    ir.intrinsic(i32, "sadd.sat", sum, at(addends, index)),
  );
}

/** Each half comes from the quad of one of this lane's two columns. */
function transpose({ ir, a }: InstructionContext): Value {
  const lane = laneFields(ir, [0, 2, 3], [3, 2, 0]);
  const hasOddRow = laneSatisfies(ir, (each) => (each & 4) !== 0);
  const selector = ir.select(hasOddRow, 0x07060302, 0x05040100);
  return ir.intrinsic(i32, "amdgcn.perm", readLane(ir, a, lane, 4), readLane(ir, a, lane), selector);
}

export default lowering(
  { ...matrix, ...TILE_FORMS },
  {
    ldmatrix: (context) => loadStagedRows(context) ?? loadRows(context),
    stmatrix: storeRows,
    movmatrix: transpose,
    mma: (context) =>
      (fitsTiles(context.instruction.mnemonic, context.fn.target.matrixUnit) ? multiplyOnTiles : multiplyWithoutTiles)(
        context,
      ),
    mmaInQuadPairs: multiplyInQuadPairs,
    wmmaLoad: loadMatrix,
    wmmaStore: storeMatrix,
    gather: gatherRows,
    spread: spreadRows,
  },
  // PTX leaves the handling of subnormals in a product open.
  IN_EITHER_MODE,
);
