import { suite } from "uvu";
import * as assert from "uvu/assert";
import { FAMILIES, loadCases, runCases } from "./harness.js";

for (const family of FAMILIES) {
  const cases = await loadCases(family);
  const test = suite(`${family} on gfx1100, against the H100`);
  let faultsOf;
  for (const testCase of cases) {
    test(testCase.name, () => assert.equal((faultsOf ??= runCases(family, cases, "gfx1100"))(testCase), []));
  }
  test.run();
}
