import { testFamilies } from "./suites.js";
import { canSpill, ELEMENTWISE, OF_MATRICES } from "./variants.js";

for (const operands of ["branched", "constant"]) testFamilies(ELEMENTWISE, { target: "gfx1100", operands });
// RDNA 4 has scalar floating-point instructions too, and on CDNA a vector instruction reads just one scalar register.
for (const target of ["gfx942", "gfx1100", "gfx1201"]) testFamilies(ELEMENTWISE, { target, operands: "uniform" });
testFamilies(["atomic", "memory", "synchronization"], { target: "gfx1100", operands: "spilled" }, canSpill);
for (const target of ["gfx942", "gfx1100", "gfx1201"])
  for (const operands of ["spilled", "staged"]) testFamilies(OF_MATRICES, { target, operands }, canSpill);
