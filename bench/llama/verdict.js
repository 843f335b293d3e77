// Judges a run: by its logits, and by the evidence that the GPU computed them.
import { LAYERS } from "./model.js";

const sum = (values) => values.reduce((total, value) => total + value, 0);

function centred(logits) {
  const mean = sum(logits) / logits.length;
  return logits.map((logit) => logit - mean);
}

/** The root mean square of the difference, over that of `expected`. A constant added to all logits means nothing. */
export function logitError(actual, expected) {
  if (actual.length !== expected.length) return NaN;
  const [left, right] = [centred(actual), centred(expected)];
  return Math.hypot(...left.map((logit, token) => logit - right[token])) / Math.hypot(...right);
}

/** From a trace's log: the `calls` that succeeded, and the mangled names of the `kernels` that were launched. */
export function readTrace(log) {
  const [calls, kernels, names] = [new Set(), new Set(), new Map()];
  for (const [, call, handle, rest] of log.matchAll(/^(\w+)\((?:\w+: (\w+))?(.*)\) -> \w+_SUCCESS$/gm)) {
    calls.add(call);
    if (call === "cuModuleGetFunction") names.set(handle, /name: "(.*)"/.exec(rest)[1]);
    if (call === "cuLaunchKernel") kernels.add(names.get(handle));
  }
  return { calls, kernels };
}

/** `uses` names functions of the APIs, and templates of kernels. */
export function offloadFaults({ log, calls, kernels }, uses) {
  const isLaunched = (name) => [...kernels].some((kernel) => kernel.startsWith(`_Z${name.length}${name}I`));
  const faults = uses.filter((name) => !calls.has(name) && !isLaunched(name)).map((name) => `${name} was not used`);
  // llama.cpp counts the output as a layer.
  if (!log.includes(`offloaded ${LAYERS + 1}/${LAYERS + 1} layers`)) faults.push("not every layer was offloaded");
  // It always looks up the embeddings on the CPU. Each other operation that the GPU declines splits the graph again.
  if (!/graph splits = 2$/m.test(log)) faults.push("some operations were left to the CPU");
  return faults;
}

/**
 * `steps` are the GPU's for one prompt, and `expected` the CPU's after the same tokens. `reordered` is the CPU's first
 * step with the prompt in another order: unless that is well outside the tolerance, broken attention could pass.
 */
export function compare({ steps, expected, reordered }, tolerance) {
  const error = Math.max(...steps.map(({ logits }, index) => logitError(logits, expected[index].logits)));
  const control = logitError(reordered.logits, expected[0].logits);
  const sameTokens = steps.filter(({ token }, index) => token === expected[index].token).length;
  const faults = [];
  if (!(error <= tolerance)) faults.push(`the logits differ by ${error.toPrecision(2)}, more than ${tolerance}`);
  if (!(control > 3 * tolerance)) faults.push("the logits hardly depend on the order of the prompt");
  if (new Set(steps.map(({ token }) => token)).size <= steps.length / 2) faults.push("the tokens repeat themselves");
  return { error, control, sameTokens, faults };
}
