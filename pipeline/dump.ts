// The mid-level IR of the kernels under some paths. It needs no LLVM, and no store is read or written.
import { dumpKernel, PASS_NAMES } from "../amdgpu-backend/dump.js";
import { toDiagnostic } from "../support/diagnostic.js";
import { UsageError } from "../support/errors.js";
import { chooseTargets } from "./gpus.js";
import { orProblem, takeInventory } from "./inventory.js";
import type { CheckOptions } from "./options.js";
import { choiceOf, readProfiles } from "./profile.js";
import type { Problem } from "./report.js";
import { eachStep } from "./steps.js";
import { locate, locatorOf } from "./units.js";
import { parseTexts, readTexts } from "./workers/read-module.js";

export interface Dump {
  readonly file: string;
  readonly kernel: string;
  readonly target: string;
  readonly text: string;
}

/** Hands over each kernel as it is done, since a library's IR may not fit in memory. Returns what went wrong. */
export async function dumpAfter(
  paths: readonly string[],
  pass: string,
  options: CheckOptions,
  take: (dump: Dump) => void,
): Promise<Problem[]> {
  if (!PASS_NAMES.includes(pass))
    throw new UsageError(`there is no pass "${pass}". The passes are ${PASS_NAMES.join(", ")}.`);
  const targets = chooseTargets(options);
  const profile = readProfiles(options);
  const { units, problems } = await takeInventory(paths, options);
  const choice = profile && choiceOf(profile, units);
  const wanted = units.filter((unit) => !choice?.passesOver(unit));
  await eachStep("read", wanted, { signal: options.signal }, (unit) => {
    const [occurrence] = unit.occurrences;
    const attempt = <T>(work: () => T): T | undefined => {
      try {
        return work();
      } catch (error) {
        problems.push(locate(toDiagnostic(error), occurrence));
        return undefined;
      }
    };
    const texts = orProblem(problems, () => readTexts(locatorOf(unit)));
    const module = texts && attempt(() => parseTexts(texts));
    if (!module) return;
    for (const { name } of choice?.from(unit, module.kernels) ?? module.kernels) {
      for (const target of targets) {
        const text = attempt(() => dumpKernel(module, name, target, pass));
        if (text) take({ file: occurrence.inputs[0].image.file, kernel: name, target: target.name, text });
      }
    }
  });
  return problems;
}
