// The closing lines, which answer "will my application run?".
import { buildWithPtx } from "../../pipeline/builds-with-ptx.js";
import { countKernels, NOT_STORED } from "../../pipeline/outcome.js";
import { isDriver, replacementFor } from "../../pipeline/replaced.js";
import type { Failure, LibraryReport, Report, ScanReport } from "../../pipeline/report.js";
import { isVariant } from "../../pipeline/variants.js";
import { counted, formatBytes, formatSeconds } from "../../support/quantities.js";
import { groupsOf, someOf } from "./format.js";
import { formatPosition } from "./messages.js";
import { verdict } from "./verdict.js";

const MOST_ROWS = 10;
const MOST_FUNCTIONS = 40;
const RUNTIME = /^(libcudart\.so|cudart\d)/i;

export function summary(report: Report, seconds: number): string[] {
  const { totals, targets, shard } = report;
  if (totals.kernels === 0 && !report.finished) return [verdict(report)];
  if (totals.kernels === 0) {
    return [
      found(report),
      ...withoutPtx(report),
      ...madeAtRunTime(report),
      ...libraries(report),
      ...replacedCopies(report),
      verdict(report),
    ];
  }
  const ready = `${totals.compiled} compiled, ${totals.cached} cached`;
  const scope = `${targets.join(", ")}${shard ? `, shard ${shard.index}/${shard.count}` : ""}`;
  return [
    found(report),
    `Ready: ${readyBuilds(report)} for ${scope} (${ready}) in ${formatSeconds(seconds)}`,
    ...notReady(report),
    ...leftToRunTime(report),
    ...failed(report),
    ...withoutPtx(report),
    ...madeAtRunTime(report),
    ...libraries(report),
    ...replacedCopies(report),
    ...(report.stores.length > 0 ? [`Store: ${someOf(report.stores)}`] : []),
    verdict(report),
  ];
}

/** A line for each image, as --list prints. */
export function listing(report: ScanReport): string[] {
  const modules = new Map(report.modules.map((module) => [module.key, module]));
  const rows = report.files.flatMap(({ path, images }) =>
    images.map(({ kind, index, member, entries, module: key = "" }) => {
      const position = formatPosition({
        file: path,
        member,
        fatbin: kind === "fatbin" || index > 1 ? index : undefined,
      });
      const held = groupsOf(entries, (entry) => entry.kind)
        .map((group) => `${group[0].kind} ${group.map(({ target }) => target).join(" ")}`)
        .join("; ");
      const module = modules.get(key);
      if (!module) return `${position}: no PTX (${held || "empty"})`;
      return `${position}: ${counted(module.kernels.length, "kernel")}, ${formatBytes(module.size)} of ${module.target} PTX (${held})`;
    }),
  );
  return [
    ...rows,
    found(report),
    ...withoutPtx(report),
    ...madeAtRunTime(report),
    ...libraries(report),
    ...replacedCopies(report),
  ];
}

function found({ totals: { files, fatbins, modules, kernels } }: ScanReport): string {
  if (files === 0) return "Found no CUDA device code";
  const within = `${counted(fatbins, "fatbin")}, ${counted(files, "file")}`;
  return `Found ${counted(kernels, "kernel")} in ${counted(modules, "PTX module")} (${within})`;
}

function readyBuilds({ totals, kernels }: Report): string {
  const variants = countKernels(
    kernels.filter(({ name }) => isVariant(name)),
    "compiled",
    "cached",
  );
  const usual = counted(totals.compiled + totals.cached - variants, "kernel");
  return variants > 0 ? `${usual} and ${counted(variants, "variant")}` : usual;
}

function leftToRunTime({ variantsLeft }: Report): string[] {
  if (variantsLeft === 0) return [];
  return [
    `Left to run time: ${counted(variantsLeft, "variant")} for unusual launches; to run with no compiler, add --all-variants`,
  ];
}

function notReady({ kernels }: Report): string[] {
  return NOT_STORED.flatMap((status) => {
    const names = [...new Set(kernels.filter((kernel) => kernel.status === status).map(({ name }) => name))];
    const label = status.charAt(0).toUpperCase() + status.slice(1);
    return names.length > 0
      ? `${label}: ${counted(countKernels(kernels, status), "kernel")} (${someOf(names, 1)})`
      : [];
  });
}

function failed({ failures, kernels, totals }: Report): string[] {
  if (failures.length === 0) return [];
  // The totals count each occurrence of a module, so these rows must too. `failures` is in the order of `kernels`.
  const weights = kernels.filter(({ status }) => status === "failed").map(({ occurrences }) => occurrences);
  const each = failures.flatMap((failure, index) => new Array<Failure>(weights[index] ?? 1).fill(failure));
  const rows = groupsOf(each, ({ message, accepted }) => `${message}${accepted ? " (accepted)" : ""}`).map(
    (group) => `${String(group.length).padStart(7)}  ${group[0].message}${group[0].accepted ? " (accepted)" : ""}`,
  );
  return [`Failed: ${counted(totals.failed, "kernel")}`, ...capped(rows, "cause")];
}

function withoutPtx({ totals, files }: ScanReport): string[] {
  if (totals.fatbinsWithoutPtx === 0) return [];
  const lost = files
    .map(({ path, images }) => ({ path, names: images.flatMap(({ unavailableKernels = [] }) => unavailableKernels) }))
    .filter(({ names }) => names.length > 0);
  const count = lost.reduce((sum, { names }) => sum + names.length, 0);
  const effect =
    count > 0 ? `leaving ${counted(count, "kernel")} unavailable` : "with no kernel in NVIDIA machine code";
  const rows = lost.map(({ path, names }) => `  ${path}: ${someOf(names, 2)}`);
  const builds = new Set(lost.flatMap(({ path }) => buildWithPtx(path) ?? []));
  return [
    `Without PTX: ${counted(totals.fatbinsWithoutPtx, "fatbin")}, ${effect}`,
    ...capped(rows, "file"),
    ...[...builds].map((build) => `  remedy: ${build}`),
  ];
}

function madeAtRunTime({ nvrtcUsers }: ScanReport): string[] {
  return nvrtcUsers.length > 0 ? [`Compiles kernels at run time, with NVRTC: ${someOf(nvrtcUsers)}`] : [];
}

function libraries(report: ScanReport): string[] {
  if (report.libraries.length === 0) return [];
  return [
    "CUDA libraries imported:",
    ...report.libraries.flatMap((library) => [
      `  ${library.name}: ${libraryStatus(library)}`,
      ...notImplemented(library),
    ]),
  ];
}

function notImplemented({ missingFunctions = [] }: LibraryReport): string[] {
  if (missingFunctions.length === 0) return [];
  const rest = missingFunctions.length > MOST_FUNCTIONS ? "; --json lists all" : "";
  return [`    not implemented: ${someOf(missingFunctions, MOST_FUNCTIONS)}${rest}`];
}

function libraryStatus({ name, scanned }: LibraryReport): string {
  if (isDriver(name)) return "the driver, which the shim replaces";
  if (RUNTIME.test(name)) return "the runtime, which has no kernels to compile";
  const ours = replacementFor(name);
  if (ours?.yields) return "the program's own copy is used if it has one, and otherwise the shim's, over ROCm";
  if (ours) return "the shim replaces it, over ROCm";
  return scanned ? "scanned with the rest" : "not scanned; any kernels that it holds need precompiling too";
}

function replacedCopies({ replaced }: ScanReport): string[] {
  if (replaced.length === 0) return [];
  const names = [...new Set(replaced.map(({ library }) => library))].join();
  const heading = replaced.some(({ skipped }) => skipped)
    ? "Skipped, because the shim replaces them:"
    : "The shim replaces these, so they need no precompiling and --skip-replaced skips them:";
  return [
    heading,
    ...capped(
      replaced.map(({ path }) => `  ${path}`),
      "file",
    ),
    `  To use them instead, precompile them and run: zluda --without ${names} -- PROGRAM`,
  ];
}

function capped(rows: readonly string[], noun: string): string[] {
  const hidden = rows.length - MOST_ROWS;
  return [
    ...rows.slice(0, MOST_ROWS),
    ...(hidden > 0 ? [`  and ${counted(hidden, `other ${noun}`)}; --json lists all`] : []),
  ];
}
