// `pack.js FILE`: writes the cases and their answers for `cuda_check --self-test`, as self-test/cases.ts reads them.
import { existsSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { FAMILIES, loadCases, readResults, recordingOf, toJob } from "./harness.js";

const packed = [];
for (const family of FAMILIES) {
  const recorded = existsSync(recordingOf(family)) ? readResults(recordingOf(family)) : new Map();
  for (const each of await loadCases(family)) {
    const job = toJob(each);
    const expected = each.expected?.toString("base64") ?? recorded.get(job.key)?.output;
    // A case that is still to be recorded fails its test, but must not fail the build.
    if (expected)
      packed.push({ ...job, name: `${family}: ${each.name}`, threads: each.threads, slots: each.slots, expected });
  }
}
writeFileSync(process.argv[2], gzipSync(JSON.stringify(packed)));
