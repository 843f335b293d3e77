// Judges what became of an application's job.
import type { Results } from "./application.js";

/** What became of one run in the simulator. */
export interface Outcome {
  /** Why it did not run on the GPU, if it did not. */
  readonly failure?: string;
  /** How many different kernels the simulator ran. */
  readonly kernels: number;
  /** From the CPU's results; see `difference`. */
  readonly difference: number;
}

/** What `--check` said, and what then happened under ZLUDA_JIT=0. */
export interface Prediction {
  readonly isReady: boolean;
  /** It said that the kernels are only machine code. */
  readonly cannotRun: boolean;
  readonly outcome: Outcome;
}

export interface Findings {
  /** With nothing precompiled, and compiling at run time. */
  readonly first: Outcome;
  readonly before: Prediction;
  readonly after: Prediction;
}

const largest = (values: readonly number[]): number =>
  values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);

/** The largest of any result, as a fraction of its largest value. NaN if one is missing, empty or all zero. */
export function difference(actual: Results, expected: Results): number {
  const differences = Object.entries(expected).map(([name, wanted]) => {
    const got = actual[name] ?? [];
    if (got.length !== wanted.length) return NaN;
    return largest(wanted.map((value, index) => value - (got[index] ?? NaN))) / largest(wanted);
  });
  return differences.length > 0 ? Math.max(...differences) : NaN;
}

export const ran = ({ failure }: Outcome): boolean => failure === undefined;
export const matches = (outcome: Outcome, tolerance: number): boolean =>
  ran(outcome) && outcome.difference <= tolerance;
export const cameTrue = ({ isReady, outcome }: Prediction): boolean => isReady === ran(outcome);

/** An application with only machine code must be told so, before every launch and by it. */
export function faultsWithoutPtx({ first, before, after }: Findings): string[] {
  const unexplained = [first, before.outcome, after.outcome].filter(
    ({ failure }) => !failure?.includes("NVIDIA machine code"),
  );
  return [
    ...unexplained.map(({ failure = "it ran" }) => `it did not fail for its machine code: ${failure}`),
    ...(before.cannotRun && after.cannotRun ? [] : ["--check did not say that it cannot run"]),
  ];
}

export function faultsOf({ first, before, after }: Findings, tolerance: number): string[] {
  const faults = [];
  for (const [when, outcome] of [
    ["in the first run", first],
    ["after precompiling", after.outcome],
  ] as const) {
    if (matches(outcome, tolerance)) continue;
    faults.push(`${when}, ${outcome.failure ?? `it differs from the CPU by ${outcome.difference}`}`);
  }
  for (const [when, prediction] of Object.entries({ before, after })) {
    if (cameTrue(prediction)) continue;
    faults.push(
      `${when} precompiling, --check ${prediction.isReady ? "passed and the job failed" : "failed and the job ran"}`,
    );
  }
  return faults;
}
