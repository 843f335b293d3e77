// One message for each thing that went wrong: where, why, and what to do.
import type { Failure, Problem, Report, ScanReport } from "../../pipeline/report.js";
import { groupsOf, someOf } from "./format.js";

const MOST_MESSAGES = 50;

export function errorMessages(report: Pick<ScanReport, "problems"> & Partial<Pick<Report, "failures">>): string[] {
  const unaccepted = report.failures?.filter(({ accepted }) => !accepted) ?? [];
  const messages = [...report.problems.map((problem) => message(problem, [])), ...kernelMessages(unaccepted)];
  const hidden = messages.length - MOST_MESSAGES;
  const rest = hidden > 0 ? [`... and ${hidden} more errors, which --json lists`] : [];
  return [...messages.slice(0, MOST_MESSAGES).flat(), ...rest];
}

/** As `libattn.a(gemm.o)[fatbin 2]:412:5`. */
export function formatPosition({ file, member, fatbin, line, column }: Omit<Problem, "code" | "message">): string {
  const image = `${file}${member === undefined ? "" : `(${member})`}${fatbin === undefined ? "" : `[fatbin ${fatbin}]`}`;
  return [image, line, column].filter((part) => part !== undefined).join(":");
}

/** One message for each cause in each file, at the position of the first kernel that has it. */
function kernelMessages(all: readonly Failure[]): string[][] {
  return groupsOf(all, ({ file, code, message }) => `${file}\0${code}\0${message}`).map((group) => {
    const kernels = [...new Set(group.map(({ kernel }) => kernel))];
    const targets = [...new Set(group.map(({ target }) => target))];
    return message(group[0], [
      `  ${kernels.length > 1 ? "kernels" : "kernel"}: ${someOf(kernels)} (${targets.join(", ")})`,
    ]);
  });
}

function message(problem: Problem, details: readonly string[]): string[] {
  return [
    `${formatPosition(problem)}: error[${problem.code}]: ${problem.message}`,
    ...details,
    ...(problem.remedy ? [`  remedy: ${problem.remedy}`] : []),
  ];
}
