// Kernels of GROMACS, XGBoost and PyTorch. The benchmark has no native build of those, so the baseline is the code that
// our last release makes of the same PTX.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { removeStore } from "../../cli/index.js";
import { scratchFile, scratchTree } from "../../scripts/scratch.js";
import { ROOT } from "../../scripts/setup/commands.js";
import type { Application, Results } from "../applications/application.js";
import { difference } from "../applications/findings.js";
import { GROMACS } from "../applications/gromacs.js";
import { install } from "../applications/install.js";
import { environment, runJob, TARGET } from "../applications/trial.js";
import { XGBOOST } from "../applications/xgboost.js";
import { pythonWithFrameworks } from "../packages.js";
import { commandOfRelease } from "../release.js";
import { countCosts, type KernelCosts, readCosts } from "./costs.js";

/** Each case is the launches, in the application's job, of the kernels whose names match. */
type Cases = Record<string, RegExp>;

const CASES = new Map<Application, Cases>([
  [GROMACS, { nonbonded: /nbnxn_kernel_Elec/, "PME spread": /pme_?spline/i, "PME gather": /pme_?gather/i }],
  [XGBOOST, { histogram: /HistKernel/, SHAP: /\dShapKernel/, "SHAP interactions": /ShapInteractionsKernel/ }],
]);

const ATTENTIONS: Cases = {
  "flash attention": /flash_fwd/,
  "flash attention's gradient": /flash_bwd/,
  "efficient attention": /fmha_cutlassF/,
  "efficient attention's gradient": /fmha_cutlassB/,
};

export interface BaselineCase {
  readonly name: string;
  readonly ours: readonly KernelCosts[];
  readonly baseline: readonly KernelCosts[];
  /** It fills NVIDIA's registers, and WMMA's factors are twice as large. So it need only spill no more than the baseline. */
  readonly maySpill?: boolean;
}

/** A run with our code, and one with the release's code for the kernels under `path` that the first has used. */
async function bothRuns<Run>(
  path: string,
  directory: string,
  run: (variables: NodeJS.ProcessEnv) => Run | Promise<Run>,
): Promise<[ours: Run, baseline: Run]> {
  const [profile, store] = [scratchFile(""), join(scratchTree(), "store")];
  // Both runs would prefer a store that lies beside the application.
  removeStore([path], {});
  const ours = await run({ ZLUDA_RECORD: profile });
  const [node = "", ...script] = commandOfRelease("zluda_precompile", directory);
  const selection = [path, "--profile", profile, "--target", TARGET];
  execFileSync(node, [...script, ...selection, "--out", store, "--quiet"], { env: environment(scratchTree()) });
  return [ours, await run({ ZLUDA_JIT: "0", ZLUDA_STORE: store })];
}

function casesOf(title: string, cases: Cases, ours: KernelCosts[], baseline: KernelCosts[]): BaselineCase[] {
  return Object.entries(cases).map(([name, pattern]) => {
    const among = (kernels: KernelCosts[]): KernelCosts[] => kernels.filter((each) => pattern.test(each.name));
    if (among(ours).length === 0) throw new Error(`${title} launched no kernel for ${name}`);
    return { name: `${title}, ${name}`, ours: among(ours), baseline: among(baseline) };
  });
}

async function ofApplication(application: Application, cases: Cases, directory: string): Promise<BaselineCase[]> {
  const prefix = install(application, directory);
  const run = (variables: NodeJS.ProcessEnv): { results: Results; kernels: KernelCosts[] } => {
    const { results, counts } = runJob(application, prefix, "gpu", { ...environment(scratchTree()), ...variables });
    return { results, kernels: readCosts(counts, TARGET) };
  };
  const [ours, baseline] = await bothRuns(join(prefix, application.path), directory, run);
  if (!(difference(ours.results, baseline.results) <= application.tolerance))
    throw new Error(`the two builds of ${application.title} differ`);
  return casesOf(application.title, cases, ours.kernels, baseline.kernels);
}

async function ofPyTorch(directory: string): Promise<BaselineCase[]> {
  const prefix = pythonWithFrameworks(directory);
  const command = [join(prefix, "bin/python"), join(ROOT, "bench/real-kernels/attention.py")] as const;
  const runs = await bothRuns(join(prefix, "lib/libtorch_cuda.so"), directory, (env) =>
    countCosts(TARGET, { command, env: { ...env, XDG_CACHE_HOME: scratchTree() } }),
  );
  return casesOf("PyTorch", ATTENTIONS, ...runs).map((each) => ({ ...each, maySpill: true }));
}

export async function baselineCases(directory: string): Promise<BaselineCase[]> {
  const all = [];
  for (const [application, cases] of CASES) all.push(...(await ofApplication(application, cases, directory)));
  return [...all, ...(await ofPyTorch(directory))];
}
