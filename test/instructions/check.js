// The command that README.md describes.
import { parseArgs } from "node:util";
import { FAMILIES, loadCases, runCases, writeJobs } from "./harness.js";
import { canSpill, ELEMENTWISE, OF_MATRICES, WARP_WIDE } from "./variants.js";

const text = { type: "string" };
const options = {
  target: { ...text, default: "gfx1100" },
  only: { ...text, default: "" },
  operands: text,
  jobs: text,
  recording: text,
};
const { values, positionals } = parseArgs({ options, allowPositionals: true });

const REWRITABLE = {
  branched: ELEMENTWISE,
  uniform: ELEMENTWISE,
  constant: ELEMENTWISE,
  shifted: WARP_WIDE,
  staged: OF_MATRICES,
  bounded: OF_MATRICES,
  "lower-warp": OF_MATRICES,
  "upper-warp": OF_MATRICES,
};

const counts = { passed: 0, failed: 0 };
const selected = [];
const isSpilled = ["spilled", "staged"].includes(values.operands);
const isChosen = (testCase) => new RegExp(values.only).test(testCase.name) && (!isSpilled || canSpill(testCase));
for (const family of positionals.length > 0 ? positionals : (REWRITABLE[values.operands] ?? FAMILIES)) {
  const cases = (await loadCases(family)).filter(isChosen);
  selected.push(...cases);
  if (values.jobs || cases.length === 0) continue;
  const faultsOf = runCases(family, cases, values);
  for (const testCase of cases) {
    const faults = faultsOf(testCase);
    for (const fault of faults) console.log(`FAIL ${family}: ${testCase.name}: ${fault}`);
    counts[faults.length > 0 ? "failed" : "passed"]++;
  }
}
if (values.jobs) writeJobs(selected, values.jobs);
else console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exitCode = counts.failed > 0 || selected.length === 0 ? 1 : 0;
