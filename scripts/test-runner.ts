// Runs uvu files, each in a process of its own and one for each core, and counts their tests.
import { execFile, type ExecFileException } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { ROOT } from "./setup/commands.js";

const FILE_TIMEOUT_MS = 10 * 60 * 1000;
/** These start first, so that the cores finish together. */
const LONGEST = /wine|misses|instructions.(?:recorded|other-)/;

export interface Counts {
  readonly passed?: number;
  readonly failed?: number;
  readonly skipped?: number;
}

interface RunOptions {
  /** The program, if it is not the one that runs this. */
  readonly node?: string;
  readonly env?: NodeJS.ProcessEnv;
  readonly log?: (text: string) => void;
}

interface Outcome {
  readonly error: ExecFileException | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** The files whose paths contain any of `filters`, or all. Those that end in `.ci.js` are too slow for `npm test`. */
export function findTests(filters: readonly string[] = [], suffix = ".test.js"): string[] {
  return readdirSync(join(ROOT, "test"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(suffix))
    .map((file) => join("test", file))
    .filter((file) => filters.length === 0 || filters.some((filter) => file.includes(filter)))
    .sort();
}

export async function runTests(files: readonly string[], options: RunOptions = {}): Promise<Counts> {
  const isLong = (file: string): number => Number(LONGEST.test(file));
  const queue = files.toSorted((a, b) => isLong(b) - isLong(a)).values();
  const results: Counts[] = [];
  const work = async (): Promise<void> => {
    for (const file of queue) results.push(await runFile(file, options));
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return sum(results);
}

export function sum(counts: readonly Counts[]): Required<Counts> {
  const total = (field: keyof Counts): number => counts.reduce((all, count) => all + (count[field] ?? 0), 0);
  return { passed: total("passed"), failed: total("failed"), skipped: total("skipped") };
}

export function conclude({ passed = 0, failed = 0, skipped = 0 }: Counts): void {
  if (skipped > 0) console.log(`${skipped} skipped`);
  console.log(`${passed} passed, ${failed} failed`);
  process.exitCode = failed > 0 || passed === 0 ? 1 : 0;
}

async function runFile(file: string, { node = process.execPath, env, log = console.log }: RunOptions): Promise<Counts> {
  const started = performance.now();
  const options = { cwd: ROOT, env: { ...process.env, ...env }, timeout: FILE_TIMEOUT_MS, maxBuffer: Infinity };
  const { error, stdout, stderr } = await new Promise<Outcome>((resolve) => {
    execFile(node, [file], options, (error, stdout, stderr) => resolve({ error, stdout, stderr }));
  });
  const totals = /Total:\s+(\d+)\s+Passed:\s+(\d+)\s+Skipped:\s+(\d+)/.exec(stripVTControlCharacters(stdout));
  const [total = 0, passed = 0, skipped = 0] = totals?.slice(1).map(Number) ?? [];
  // A file that crashes, ends before its totals or runs no test has failed, whatever its status.
  const failed = Math.max(total - passed, error || total + skipped === 0 ? 1 : 0);

  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const counts = `${passed} of ${total}${skipped > 0 ? `, ${skipped} skipped` : ""}, ${seconds} s`;
  const ending = error?.signal ? `ended by ${error.signal}` : "";
  const details = failed > 0 ? [stdout, stderr, ending] : [stderr];
  log([`${failed > 0 ? "FAIL" : "ok  "} ${file} (${counts})`, ...details].join("\n").trimEnd());
  return { passed, failed, skipped };
}
