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
  const files = report.files.filter(({ path }) => !replacementFor(path));
  const withPtx = new Set(filesWithPtx(report));
  const hasOwn = hasOwnPtx(report);
  const isStranded = (path: string): boolean =>
    !withPtx.has(path) && (buildWithPtx(path) !== undefined || (isNvidias(path) ? withPtx.size === 0 : !hasOwn));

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

const isNvidias = (path: string): boolean => isCudaLibrary(basename(path));

/** The PTX of a library of NVIDIA's does not make the application's own kernels run. */
export const hasOwnPtx = (report: ScanReport): boolean => !filesWithPtx(report).every(isNvidias);

function filesWithPtx({ modules, files }: ScanReport): string[] {
  const withKernels = new Set(modules.filter(({ kernels }) => kernels.length > 0).map(({ key }) => key));
  return files
    .filter(({ path, images }) => !replacementFor(path) && images.some(({ module = "" }) => withKernels.has(module)))
    .map(({ path }) => path);
}

function lostKernels({ images }: FileReport): string[] {
  return images.flatMap(({ unavailableKernels, entries }) =>
    unavailableKernels && entries.some(({ kind }) => kind === "lto-ir") ? UNNAMED : (unavailableKernels ?? []),
  );
}
