// Judges a run: by its logits, and by the evidence that the GPU computed them.
import { LAYERS } from "./model.js";
import type { GeneratedToken } from "./server.js";

/** The calls that succeeded, and the mangled names of the kernels that were launched. */
export interface Trace {
  readonly calls: ReadonlySet<string>;
  readonly kernels: ReadonlySet<string>;
  /** How often virtual memory was mapped. */
  readonly mappings: number;
}

/** What followed one prompt. */
export interface PromptRun {
  /** On the GPU. */
  readonly steps: readonly GeneratedToken[];
  /** On the CPU, after the same tokens. */
  readonly expected: readonly GeneratedToken[];
  /** The CPU's first step with the prompt in another order. */
  readonly reordered: GeneratedToken;
}

export interface Comparison {
  /** The largest `logitError` of any step. */
  readonly error: number;
  /**
   * The error that reordering the prompt makes.
   * Unless it is well outside the tolerance, broken attention could pass.
   */
  readonly control: number;
  readonly sameTokens: number;
  readonly faults: readonly string[];
}

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

function centred(logits: readonly number[]): number[] {
  const mean = sum(logits) / logits.length;
  return logits.map((logit) => logit - mean);
}

/** The root mean square of the difference, over that of `expected`. A constant added to all logits means nothing. */
export function logitError(actual: readonly number[], expected: readonly number[] = []): number {
  if (actual.length !== expected.length) return NaN;
  const [left, right] = [centred(actual), centred(expected)];
  return Math.hypot(...left.map((logit, token) => logit - (right[token] ?? NaN))) / Math.hypot(...right);
}

/** Reads the log of `zluda --zluda-trace`. */
export function readTrace(log: string): Trace {
  const [calls, kernels, names] = [new Set<string>(), new Set<string>(), new Map<string, string | undefined>()];
  for (const [, call = "", handle = "", rest = ""] of log.matchAll(/^(\w+)\((?:\w+: (\w+))?(.*)\) -> \w+_SUCCESS$/gm)) {
    calls.add(call);
    if (call === "cuModuleGetFunction") names.set(handle, /name: "(.*)"/.exec(rest)?.[1]);
    if (call === "cuLaunchKernel") kernels.add(names.get(handle) ?? handle);
  }
  return { calls, kernels, mappings: log.match(/^cuMemMap\(.*_SUCCESS$/gm)?.length ?? 0 };
}

/** `uses` names functions of the APIs, and templates of kernels. */
export function offloadFaults(
  { log, calls, kernels }: Trace & { readonly log: string },
  uses: readonly string[],
): string[] {
  const isLaunched = (name: string): boolean =>
    [...kernels].some((kernel) => kernel.startsWith(`_Z${name.length}${name}I`));
  const faults = uses.filter((name) => !calls.has(name) && !isLaunched(name)).map((name) => `${name} was not used`);
  // llama.cpp counts the output as a layer.
  if (!log.includes(`offloaded ${LAYERS + 1}/${LAYERS + 1} layers`)) faults.push("not every layer was offloaded");
  // It always looks up the embeddings on the CPU. Each other operation that the GPU declines splits the graph again.
  if (!/graph splits = 2$/m.test(log)) faults.push("some operations were left to the CPU");
  return faults;
}

export function compare({ steps, expected, reordered }: PromptRun, tolerance: number): Comparison {
  const error = Math.max(...steps.map(({ logits }, index) => logitError(logits, expected[index]?.logits)));
  const control = logitError(reordered.logits, expected[0]?.logits);
  const sameTokens = steps.filter(({ token }, index) => token === expected[index]?.token).length;
  const faults = [];
  if (!(error <= tolerance)) faults.push(`the logits differ by ${error.toPrecision(2)}, more than ${tolerance}`);
  if (!(control > 3 * tolerance)) faults.push("the logits hardly depend on the order of the prompt");
  if (new Set(steps.map(({ token }) => token)).size <= steps.length / 2) faults.push("the tokens repeat themselves");
  return { error, control, sameTokens, faults };
}
