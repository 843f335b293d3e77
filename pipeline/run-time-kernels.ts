// Tells when an application's kernels exist only once it runs, so that no scan of its files can vouch for them.
import { hasOwnPtx } from "./machine-code.js";
import type { Problem, ScanReport } from "./report.js";

export const FROM_CACHE = "run it once with the compiler, and then use zluda_precompile --cache --used, with no PATH";

/** For where there is to be no compiler. Many applications with PTX of their own need NVRTC only for some features. */
export function runTimeKernelProblems(report: ScanReport): Problem[] {
  if (hasOwnPtx(report)) return [];
  return report.nvrtcUsers.map((file) => ({
    code: "run-time-kernels",
    file,
    message: "it compiles its kernels as it runs, which ZLUDA_JIT=0 forbids",
    remedy: `unset ZLUDA_JIT, or ${FROM_CACHE}`,
  }));
}
