// Says what device code lies under some paths, compiling nothing.
import type { FoundModule, Inventory } from "./inventory.js";
import { orProblem, positionOf, takeInventory } from "./inventory.js";
import type { ScanOptions } from "./options.js";
import { listKernels } from "./outline.js";
import { SCHEMA_VERSION, type ScanReport } from "./report.js";
import { eachStep } from "./steps.js";

/** Bad input does not reject the promise: it is in the report's `problems`. */
export async function scan(paths: readonly string[], options: ScanOptions = {}): Promise<ScanReport> {
  const inventory = await takeInventory(paths, options);
  const kernels = new Map<FoundModule, readonly string[]>();
  await eachStep("read", inventory.modules, options, (module) => {
    const listed = orProblem(inventory.problems, () => listKernels(module));
    if (listed) kernels.set(module, listed.kernels);
    if (listed?.error) inventory.problems.push({ ...listed.error, ...positionOf(module.occurrences[0].image) });
  });
  options.signal?.throwIfAborted();
  return scanReport(inventory, kernels);
}

export function scanReport(
  { files, modules, libraries, problems }: Inventory,
  kernels: ReadonlyMap<FoundModule, readonly string[]>,
): ScanReport {
  const fatbins = files.flatMap(({ images }) => images.filter(({ kind }) => kind === "fatbin"));
  const kernelsOf = (module: FoundModule): readonly string[] => kernels.get(module) ?? [];
  return {
    schemaVersion: SCHEMA_VERSION,
    ok: problems.length === 0,
    totals: {
      files: files.length,
      fatbins: fatbins.length,
      fatbinsWithoutPtx: fatbins.filter(({ module }) => module === undefined).length,
      modules: modules.reduce((sum, { occurrences }) => sum + occurrences.length, 0),
      kernels: modules.reduce((sum, module) => sum + module.occurrences.length * kernelsOf(module).length, 0),
    },
    problems,
    libraries,
    files,
    modules: modules.map((module) => ({
      key: module.key,
      target: module.target,
      size: module.size,
      kernels: kernelsOf(module),
    })),
  };
}
