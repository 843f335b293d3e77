import { suite } from "uvu";
import * as assert from "uvu/assert";
import { compileCases, FAMILIES, loadCases, runCases } from "./harness.js";

// Loaded at once, since uvu starts on the tests that it has as soon as anything is awaited.
const CASES = new Map(await Promise.all(FAMILIES.map(async (family) => [family, await loadCases(family)])));

/** A test for each case of these families. `options` are those of `runCases`. */
export function testFamilies(families, options, isChosen = () => true) {
  const casesOf = (family) => CASES.get(family).filter(isChosen);
  let store;
  for (const family of families) {
    const cases = casesOf(family);
    const run = () => runCases(family, cases, options, (store ??= compileCases(families.flatMap(casesOf), options)));
    const test = suite(`${family}: ${Object.values(options).join(", ")}`);
    let faultsOf;
    for (const testCase of cases) {
      test(testCase.name, () => assert.equal((faultsOf ??= run())(testCase), []));
    }
    test.run();
  }
}
