// The summary's last line.
import { countKernels, NOT_STORED } from "../../pipeline/outcome.js";
import type { Report } from "../../pipeline/report.js";
import { counted } from "../../support/quantities.js";

const NEEDS_COMPILER = "Those need the compiler at run time, or --cache --used after one run.";

/** For the problems that are no fault of a file, and that precompiling again would not mend. */
const OBSTACLES: readonly (readonly [code: string, verdict: string])[] = [
  ["untrusted-store", "Not ready: programs ignore a store that another user can write."],
  ["old-shim", "Not ready: its copy of the shim is too old. Renew that with --copy-shim."],
  ["unfollowed-link", "Not ready: there are kernels behind symbolic links. Add --follow-links."],
  ["packed-kernels", "Not ready: there are kernels in an archive. Unpack it, and precompile the result."],
  ["unsearched-archive", "Not ready: there may be kernels in an archive. Unpack it, and precompile the result."],
  ["no-ptx", "It cannot run: its kernels are only NVIDIA machine code. Use a build with PTX."],
  ["run-time-kernels", `Not ready: it compiles kernels as it runs. ${NEEDS_COMPILER}`],
];

export function verdict(report: Report): string {
  const { totals, kernels, problems, files, libraries } = report;
  const used = files.filter(({ path }) => !report.replaced.some((file) => file.path === path));
  const unavailable = used.some(({ images }) => images.some(({ unavailableKernels }) => unavailableKernels?.length));
  if (!report.finished) return "The time budget ran out. Run again to go on from here.";
  const obstacle = OBSTACLES.find(([code]) => problems.some((problem) => problem.code === code));
  if (obstacle) return obstacle[1];
  const unmatched = problems.find(({ code }) => code === "unmatched-profile");
  if (unmatched) return `Nothing is ready: ${unmatched.message}; ${unmatched.remedy ?? ""}.`;
  if (countKernels(kernels, ...NOT_STORED) > 0) return "The store is not up to date. Precompile again.";
  if (problems.length > 0) return `${counted(problems.length, "error")} in the input: kernels may be missing.`;
  if (totals.failed > 0) return "Not every kernel is ready: the application fails if it launches one that failed.";
  if (unavailable)
    return "Not every kernel is ready: the application fails if it launches one without PTX. Use a build with PTX.";
  const lacksFunctions = libraries.some(({ missingFunctions }) => missingFunctions?.length);
  return (
    success(report) + (lacksFunctions ? " The application fails if it needs a function that is not implemented." : "")
  );
}

function success(report: Report): string {
  if (report.nvrtcUsers.length === 0) return readiness(report);
  const opening = report.totals.kernels === 0 ? "It" : `${readiness(report)} It also`;
  return `${opening} compiles kernels as it runs. ${NEEDS_COMPILER}`;
}

function readiness({ totals, profiles, used, shard }: Report): string {
  if (totals.kernels === 0) return "There is no kernel to compile.";
  if (shard) return "Every kernel of this shard is ready.";
  if (profiles) return "Every kernel of the profile is ready. Any other is compiled when it is first used.";
  if (used) return "Every kernel that your programs have used is ready. Any other is compiled when it is first used.";
  return "Every kernel that was found is ready.";
}
