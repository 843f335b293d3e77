import { suite } from "uvu";
import * as assert from "uvu/assert";
import { loadCases, runCases } from "./harness.js";

/** A test for each case of these families. `options` are those of `runCases`. */
export async function testFamilies(families, options) {
  for (const family of families) {
    const cases = await loadCases(family);
    const test = suite(`${family}: ${Object.values(options).join(", ")}`);
    let faultsOf;
    for (const testCase of cases) {
      test(testCase.name, () => assert.equal((faultsOf ??= runCases(family, cases, options))(testCase), []));
    }
    test.run();
  }
}
