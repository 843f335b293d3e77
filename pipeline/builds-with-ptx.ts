// Packages whose usual build has no PTX, and a build of each that has. The shim's copy of the table is generated.
import { basename } from "node:path";

/** By the name of the file with the kernels, up to its first dot. */
export const BUILDS_WITH_PTX: ReadonlyMap<string, string> = new Map([
  ["libtorch_cuda", "PyPI's PyTorch has no PTX, so use conda-forge's: micromamba install -c conda-forge pytorch-gpu"],
  [
    "libonnxruntime_providers_cuda",
    "of ONNX Runtime's builds, conda-forge's 1.22.0 has PTX: micromamba install -c conda-forge 'onnxruntime=1.22.0=*cuda*'",
  ],
]);

export function buildWithPtx(path: string): string | undefined {
  return BUILDS_WITH_PTX.get(basename(path).replace(/\..*/, "").toLowerCase());
}
