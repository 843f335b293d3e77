import { FAMILIES } from "./harness.js";
import { testFamilies } from "./suites.js";

testFamilies(FAMILIES, { target: "gfx1100" });
