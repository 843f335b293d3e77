// The command that README.md describes.
import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { readResults, toJob, writeJobs } from "../instructions/harness.js";
import { generate } from "./program.js";
import { faultsOf, shrink, withExpected } from "./search.js";

const PROGRAMS_IN_A_BATCH = 250;

const text = { type: "string" };
const options = {
  target: { ...text, default: "gfx1100" },
  from: { ...text, default: "0" },
  count: { ...text, default: "100" },
  shrink: text,
  jobs: text,
  recording: text,
};
const { values } = parseArgs({ options });
const numbers = Array.from({ length: Number(values.count) }, (_, index) => Number(values.from) + index);
const programOf = (number) => generate(`cooperative program ${number}`);

/** The usual order, and one that each batch has to itself. */
const seedsOf = (number) => ["", String(1 + Math.floor(number / PROGRAMS_IN_A_BATCH))];

function againstRecording(programs, recorded) {
  return programs.map((program) => {
    const { output, error = "not recorded" } = recorded.get(toJob(program).key) ?? {};
    if (!output) return [`on the NVIDIA GPU, ${error}`];
    return program.expected.equals(Buffer.from(output, "base64")) ? [] : ["the model and the NVIDIA GPU differ"];
  });
}

function check() {
  const recorded = values.recording && readResults(values.recording);
  const counts = { passed: 0, failed: 0 };
  for (const batch of new Set(numbers.map((number) => Math.floor(number / PROGRAMS_IN_A_BATCH)))) {
    const own = numbers.filter((number) => Math.floor(number / PROGRAMS_IN_A_BATCH) === batch);
    const programs = own.map(programOf).map(withExpected);
    const faults = recorded ? againstRecording(programs, recorded) : faultsOf(programs, values.target, seedsOf(own[0]));
    faults.forEach(([fault], index) => {
      if (fault) console.log(`FAIL ${programs[index].name}: ${fault}`);
      counts[fault ? "failed" : "passed"]++;
    });
  }
  console.log(`${counts.passed} passed, ${counts.failed} failed`);
  process.exitCode = counts.failed > 0 || counts.passed === 0 ? 1 : 0;
}

function shrinkFirst() {
  const failing = (programs) => faultsOf(programs, values.target, seedsOf(numbers[0])).map(({ length }) => length > 0);
  const program = withExpected(programOf(numbers[0]));
  if (!failing([program])[0]) throw new Error(`${program.name} does not fail`);
  const { ptx, block, blocks } = shrink(program.name, failing);
  writeFileSync(values.shrink, `// ${blocks} blocks of ${block.join(" by ")} threads\n${ptx}`);
}

if (values.jobs) writeJobs(numbers.map(programOf), values.jobs);
else if (values.shrink) shrinkFirst();
else check();
