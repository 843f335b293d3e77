// Says what device code lies under some paths, compiling nothing.
import type { FoundModule, Inventory } from "./inventory.js";
import { orProblem, takeInventory } from "./inventory.js";
import type { ScanOptions } from "./options.js";
import { findOutOfReach } from "./out-of-reach.js";
import { type FileReport, type ScanReport, SCHEMA_VERSION } from "./report.js";
import { eachStep } from "./steps.js";
import { positionOf } from "./units.js";

/** Bad input does not reject the promise: it is in the report's `problems`. */
export async function scan(paths: readonly string[], options: ScanOptions = {}): Promise<ScanReport> {
  const inventory = await takeInventory(paths, options);
  for (const { file, message, remedy } of await findOutOfReach(inventory, options)) {
    options.onProgress?.({ type: "note", message: `${file}: ${message}; ${remedy}` });
  }
  const { listKernels } = await import("./outline.js");
  const kernels = new Map<string, readonly string[]>();
  await eachStep("read", inventory.modules, options, ({ key, images: [image] }) => {
    const listed = orProblem(inventory.problems, () => listKernels({ key, image }));
    if (listed) kernels.set(key, listed.kernels);
    if (listed?.error) inventory.problems.push({ ...listed.error, ...positionOf(image) });
  });
  options.signal?.throwIfAborted();
  return scanReport(inventory, kernels);
}

export function scanReport(
  { files, modules, libraries, replaced, nvrtcUsers, problems }: Inventory,
  kernels: ReadonlyMap<string, readonly string[]>,
): ScanReport {
  const fatbins = files.flatMap(({ images }) => images.filter(({ kind }) => kind === "fatbin"));
  const kernelsOf = (module: FoundModule): readonly string[] => kernels.get(module.key) ?? [];
  return {
    schemaVersion: SCHEMA_VERSION,
    ok: problems.length === 0,
    totals: {
      files: files.length,
      fatbins: fatbins.length,
      fatbinsWithoutPtx: fatbins.filter(({ module }) => module === undefined).length,
      modules: modules.reduce((sum, { images }) => sum + images.length, 0),
      kernels: modules.reduce((sum, module) => sum + module.images.length * kernelsOf(module).length, 0),
    },
    problems,
    libraries,
    replaced,
    nvrtcUsers,
    files: files.map((file) => withoutLinkedKernels(file, kernels)),
    modules: modules.map((module) => ({
      key: module.key,
      bodyKey: module.bodyKey,
      target: module.target,
      size: module.size,
      kernels: kernelsOf(module),
    })),
  };
}

/** The fatbin that a device link writes has no PTX, but its kernels are still available from the PTX of its inputs. */
function withoutLinkedKernels(file: FileReport, kernels: ReadonlyMap<string, readonly string[]>): FileReport {
  const linked = new Set(file.images.flatMap(({ module = "", link }) => (link ? (kernels.get(module) ?? []) : [])));
  const images = file.images.map((image) => {
    const unavailableKernels = image.unavailableKernels?.filter((name) => !linked.has(name));
    return unavailableKernels ? { ...image, unavailableKernels } : image;
  });
  return { ...file, images };
}
