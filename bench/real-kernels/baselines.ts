// Kernels of GROMACS and XGBoost. No native build of either is served, so the baseline is the code that our last
// release makes of the same PTX.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { removeStore } from "../../cli/index.js";
import { scratchFile, scratchTree } from "../../scripts/scratch.js";
import type { Application, Results } from "../applications/application.js";
import { difference } from "../applications/findings.js";
import { GROMACS } from "../applications/gromacs.js";
import { install } from "../applications/install.js";
import { environment, runJob, TARGET } from "../applications/trial.js";
import { XGBOOST } from "../applications/xgboost.js";
import { commandOfRelease } from "../release.js";
import { type KernelCosts, readCosts } from "./costs.js";

/** Each case is the launches, in the application's job, of the kernels whose names match. */
const CASES = new Map<Application, Record<string, RegExp>>([
  [GROMACS, { nonbonded: /nbnxn_kernel_Elec/, "PME spread": /pme_?spline/i, "PME gather": /pme_?gather/i }],
  [XGBOOST, { histogram: /HistKernel/, SHAP: /\dShapKernel/, "SHAP interactions": /ShapInteractionsKernel/ }],
]);

export interface BaselineCase {
  readonly name: string;
  readonly ours: readonly KernelCosts[];
  readonly baseline: readonly KernelCosts[];
}

export function baselineCases(directory: string): BaselineCase[] {
  return [...CASES].flatMap(([application, cases]) => {
    const prefix = install(application, directory);
    const [path, profile, store] = [join(prefix, application.path), scratchFile(""), join(scratchTree(), "store")];
    // Both runs would prefer a store that lies beside the application.
    removeStore([path], {});
    const run = (variables: NodeJS.ProcessEnv): { results: Results; kernels: KernelCosts[] } => {
      const { results, counts } = runJob(application, prefix, "gpu", { ...environment(scratchTree()), ...variables });
      return { results, kernels: readCosts(counts, TARGET) };
    };
    const ours = run({ ZLUDA_RECORD: profile });
    const [node = "", ...script] = commandOfRelease("zluda_precompile", directory);
    const selection = [path, "--profile", profile, "--target", TARGET];
    execFileSync(node, [...script, ...selection, "--out", store, "--quiet"], { env: environment(scratchTree()) });
    const baseline = run({ ZLUDA_JIT: "0", ZLUDA_STORE: store });
    if (!(difference(ours.results, baseline.results) <= application.tolerance))
      throw new Error(`the two builds of ${application.title} differ`);
    return Object.entries(cases).map(([name, pattern]) => {
      const among = ({ kernels }: typeof ours): KernelCosts[] => kernels.filter((each) => pattern.test(each.name));
      if (among(ours).length === 0) throw new Error(`${application.title} launched no kernel for ${name}`);
      return { name: `${application.title}, ${name}`, ours: among(ours), baseline: among(baseline) };
    });
  });
}
