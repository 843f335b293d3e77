// Tells when an application has NVIDIA machine code and nothing to run in its place.
import { basename } from "node:path";
import { isCudaLibrary } from "../scanner/host-file.js";
import { type Acceptance, accepts } from "./accepted-failures.js";
import { buildWithPtx } from "./builds-with-ptx.js";
import { replacementFor } from "./replaced.js";
import type { FileReport, Problem, ScanReport } from "./report.js";

export const NO_PTX = "no-ptx";
const GENERAL_REMEDY = "use a build with PTX, as from: nvcc -gencode arch=compute_86,code=compute_86";
/** Stands for the kernels of LTO-IR and of bare cubins, whose names are not read. */
const UNNAMED = "";

/**
 * Many applications have some kernels without PTX and never launch them. So a file with no PTX is a problem only if
 * the application has none elsewhere, or if it is known to hold the kernels that its package runs on.
 */
export function machineCodeProblems(
  report: ScanReport,
  cubinFiles: readonly string[],
  acceptances: readonly Acceptance[],
): Problem[] {
  const withKernels = new Set(report.modules.filter(({ kernels }) => kernels.length > 0).map(({ key }) => key));
  const files = report.files.filter(({ path }) => !replacementFor(path));
  const withPtx = new Set(
    files.filter(({ images }) => images.some(({ module = "" }) => withKernels.has(module))).map(({ path }) => path),
  );
  // The PTX of a library of NVIDIA's does not make the application's own kernels run.
  const isNvidias = (path: string): boolean => isCudaLibrary(basename(path));
  const hasOwnPtx = [...withPtx].some((path) => !isNvidias(path));
  const isStranded = (path: string): boolean =>
    !withPtx.has(path) && (buildWithPtx(path) !== undefined || (isNvidias(path) ? withPtx.size === 0 : !hasOwnPtx));

  const accepting = acceptances.filter(({ codes }) => codes.includes(NO_PTX));
  const isAccepted = (kernel: string): boolean =>
    accepting.some((each) => accepts({ ...each, targets: [] }, { kernel, code: NO_PTX, target: "" }));
  const lost = [
    ...files.filter((file) => !lostKernels(file).every(isAccepted)).map(({ path }) => path),
    ...cubinFiles.filter((path) => !replacementFor(path) && !isAccepted(UNNAMED)),
  ];
  return [...new Set(lost)].filter(isStranded).map((file) => ({
    code: NO_PTX,
    file,
    message: "its kernels are only NVIDIA machine code, which an AMD GPU cannot run",
    remedy: buildWithPtx(file) ?? GENERAL_REMEDY,
  }));
}

function lostKernels({ images }: FileReport): string[] {
  return images.flatMap(({ unavailableKernels, entries }) =>
    unavailableKernels && entries.some(({ kind }) => kind === "lto-ir") ? UNNAMED : (unavailableKernels ?? []),
  );
}
