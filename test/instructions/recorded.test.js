import { FAMILIES } from "./harness.js";
import { testFamilies } from "./suites.js";

await testFamilies(FAMILIES, { target: "gfx1100" });
