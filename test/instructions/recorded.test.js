import { FAMILIES } from "./harness.js";
import { testFamilies } from "./suites.js";

testFamilies(FAMILIES, { target: "gfx1100" });
testFamilies(["ordering"], { target: "gfx1100", seed: "1" });
