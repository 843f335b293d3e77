import matrix from "../../ptx-frontend/instructions/matrix.js";
import { laneFields, laneSatisfies, readLane } from "../idioms/lanes.js";
import { multiplyOnTiles } from "../idioms/matrix/accumulators.js";
import { loadRows, storeRows } from "../idioms/matrix/addressed-rows.js";
import { multiplyByCall } from "../idioms/matrix/by-call.js";
import { at, packSums, productOf, unpackSums } from "../idioms/matrix/fragments.js";
import { multiplyInLanes } from "../idioms/matrix/in-lanes.js";
import { paceProduct, runOfProducts } from "../idioms/matrix/pacing.js";
import { multiplyInQuadPairs } from "../idioms/matrix/quad-pairs.js";
import { loadMatrix, storeMatrix } from "../idioms/matrix/strided-rows.js";
import { fitsTiles } from "../idioms/matrix/tiles.js";
import { constant, i32, type Value } from "../llvm/ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

function multiplyWithoutTiles(site: Site): readonly Value[] {
  const { ir, modifiers } = site;
  const isOfHalves = site.opcode === "mma" && !modifiers.sparse && /^b?f16$/.test(modifiers.atype ?? "");
  if (isOfHalves && runOfProducts(site).isLong) return multiplyByCall(site);
  paceProduct(site);
  const product = productOf(modifiers, site.values(0), site.values(1));
  const addends = unpackSums(ir, site.values(2), modifiers.ctype);
  // PTX had `.satfinite` on floats up to 6.4. There it has no effect on an H100.
  if (!modifiers.satfinite || modifiers.dtype !== "s32")
    return packSums(ir, multiplyInLanes(site, product, addends), modifiers.dtype);
  const zeros = addends.map(() => constant(i32, 0));
  return multiplyInLanes(site, product, zeros).map((sum, index) =>
    ir.intrinsic(i32, "sadd.sat", sum, at(addends, index)),
  );
}

/** Each half comes from the quad of one of this lane's two columns. */
function transpose({ ir, a }: Site): Value {
  const lane = laneFields(ir, [0, 2, 3], [3, 2, 0]);
  const hasOddRow = laneSatisfies(ir, (each) => (each & 4) !== 0);
  const selector = ir.select(hasOddRow, 0x07060302, 0x05040100);
  return ir.intrinsic(i32, "amdgcn.perm", readLane(ir, a, lane, 4), readLane(ir, a, lane), selector);
}

export default lowering(matrix, {
  ldmatrix: loadRows,
  stmatrix: storeRows,
  movmatrix: transpose,
  mma: (site) =>
    (fitsTiles(site.frame.target, site.instruction.mnemonic) ? multiplyOnTiles : multiplyWithoutTiles)(site),
  mmaInQuadPairs: multiplyInQuadPairs,
  wmmaLoad: loadMatrix,
  wmmaStore: storeMatrix,
});
