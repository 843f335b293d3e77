import { FAMILIES } from "./harness.js";
import { testFamilies } from "./suites.js";
import { OF_MATRICES, WARP_WIDE } from "./variants.js";

for (const target of ["gfx942", "gfx1030", "gfx1201"]) testFamilies(FAMILIES, { target });
testFamilies(["llvm-faults"], { target: "gfx950" });
testFamilies(WARP_WIDE, { target: "gfx942", operands: "shifted" });
for (const operands of ["bounded", "lower-warp", "upper-warp"])
  testFamilies(OF_MATRICES, { target: "gfx942", operands });
for (const target of ["gfx942", "gfx1030", "gfx1100", "gfx1201"])
  testFamilies(["cooperative", "ordering", "scheduling"], { target, seed: "2" });
