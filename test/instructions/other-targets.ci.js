import { FAMILIES } from "./harness.js";
import { testFamilies } from "./suites.js";

for (const target of ["gfx1030", "gfx1201"]) testFamilies(FAMILIES, { target });
