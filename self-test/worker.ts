// The process that touches the GPU, and so may crash or hang: `worker.js [FOLDER ONLY FIRST]`. It prints lines of JSON:
// the device, and then the differences of each case from FIRST on. An error spoils the context, so it ends at one.
import { writeSync } from "node:fs";
import { type Case, readCases } from "./cases.js";
import { differences } from "./compare.js";
import { DriverError, launch, start } from "./driver.js";

/** Not through process.stdout, which would hold a line back while a later call hangs. */
const print = (value: unknown): number => writeSync(1, `${JSON.stringify(value)}\n`);

function run(each: Case): string[] {
  const [input, expected] = [Buffer.from(each.input, "base64"), Buffer.from(each.expected, "base64")];
  const rows = { ...each, input: new BigUint64Array(Uint8Array.from(input).buffer) };
  return differences(rows, launch(each, input, expected.length), expected);
}

const [folder, only = "", first = 0] = process.argv.slice(2);
try {
  print(start());
  if (folder) for (const each of readCases(folder, only).slice(Number(first))) print(run(each));
} catch (error) {
  if (!(error instanceof DriverError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
