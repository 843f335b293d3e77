import matrix from "../../ptx-frontend/instructions/matrix.js";
import { extreme, isNan, literal } from "../idioms/floats.js";
import { laneFields, laneSatisfies, readLane } from "../idioms/lanes.js";
import { multiplyOnTiles } from "../idioms/matrix/accumulators.js";
import { loadRows, storeRows } from "../idioms/matrix/addressed-rows.js";
import { at, packSums, productOf, unpackSums } from "../idioms/matrix/fragments.js";
import { multiplyInLanes } from "../idioms/matrix/in-lanes.js";
import { paceProduct } from "../idioms/matrix/pacing.js";
import { multiplyInQuadPairs } from "../idioms/matrix/quad-pairs.js";
import { loadMatrix, storeMatrix } from "../idioms/matrix/strided-rows.js";
import { fitsTiles } from "../idioms/matrix/tiles.js";
import { constant, f32, i32, type Value } from "../ir/values.js";
import { lowering } from "../lowering/rules.js";
import type { Site } from "../lowering/site.js";

const LARGEST = { f16: 65504, f32: 2 ** 128 - 2 ** 104 };

function multiplyWithoutTiles(site: Site): readonly Value[] {
  const { ir, modifiers } = site;
  paceProduct(site);
  const product = productOf(modifiers, site.values(0), site.values(1));
  const addends = unpackSums(ir, site.values(2), modifiers.ctype);
  if (!modifiers.satfinite || modifiers.dtype !== "s32")
    return packSums(ir, multiplyInLanes(site, product, addends), modifiers.dtype);
  const zeros = addends.map(() => constant(i32, 0));
  return multiplyInLanes(site, product, zeros).map((sum, index) =>
    ir.intrinsic(i32, "sadd.sat", sum, at(addends, index)),
  );
}

/** `.satfinite` on floats, which PTX had up to 6.4: the largest number for an infinity, and zero for NaN. */
function keepFinite({ ir }: Site, registers: readonly Value[], type: "f16" | "f32"): readonly Value[] {
  const clamped = unpackSums(ir, registers, type).map((sum) => {
    const within = extreme(
      ir,
      "max",
      extreme(ir, "min", sum, literal(f32, LARGEST[type])),
      literal(f32, -LARGEST[type]),
    );
    return ir.select(isNan(ir, sum), 0, within);
  });
  return packSums(ir, clamped, type);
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
  mma: (site) => {
    const { satfinite, dtype } = site.modifiers;
    const registers = fitsTiles(site.frame.target, site.instruction.mnemonic)
      ? multiplyOnTiles(site)
      : multiplyWithoutTiles(site);
    return satfinite && (dtype === "f16" || dtype === "f32") ? keepFinite(site, registers, dtype) : registers;
  },
  mmaInQuadPairs: multiplyInQuadPairs,
  wmmaLoad: loadMatrix,
  wmmaStore: storeMatrix,
});
