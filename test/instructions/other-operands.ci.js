import { testFamilies } from "./suites.js";
import { canSpill, ELEMENTWISE } from "./variants.js";

for (const operands of ["branched", "constant"]) testFamilies(ELEMENTWISE, { target: "gfx1100", operands });
// RDNA 4 has scalar floating-point instructions too.
for (const target of ["gfx1100", "gfx1201"]) testFamilies(ELEMENTWISE, { target, operands: "uniform" });
testFamilies(["atomic", "matrix", "memory", "synchronization"], { target: "gfx1100", operands: "spilled" }, canSpill);
