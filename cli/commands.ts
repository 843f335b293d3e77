// What each mode of zluda_precompile does, in terms of the library.
import { constants, setPriority } from "node:os";
import { fileURLToPath } from "node:url";
import { directoryOf } from "../pipeline/copy-shim.js";
import type { Dump } from "../pipeline/dump.js";
import { variantsLackingAbove } from "../pipeline/variants.js";
import { counted } from "../support/quantities.js";
import type { Arguments, Mode } from "./arguments.js";
import * as library from "./index.js";
import { formatLines } from "./output/format.js";
import { errorMessages } from "./output/messages.js";
import { removalListing, storeListing } from "./output/store-listing.js";
import { listing, summary } from "./output/summary.js";

export interface CommandOutput {
  /** For --json. */
  readonly report: { readonly ok: boolean };
  /** For standard error. */
  readonly errors: readonly string[];
  /** For standard output. */
  readonly lines: readonly string[];
  /** The lines are a summary, worth a place in a build's log even beside the JSON. */
  readonly isSummary?: boolean;
}

type Command = (args: Arguments) => CommandOutput | Promise<CommandOutput>;

export const COMMANDS: Readonly<Record<Mode, Command>> = {
  compile: async ({ paths, options }) => summarised(await library.precompile(paths, options)),
  check: async ({ paths, options }) => summarised(await library.check(paths, options)),
  hook,
  list: async ({ paths, options }) => listed(await library.scan(paths, options), listing),
  extract,
  dumpAfter,
  showStore: ({ paths, options }) => {
    const report = library.showStore(paths, options);
    return { report, errors: [], lines: storeListing(report) };
  },
  prune: async ({ paths, options }) => listed(await library.pruneStore(paths, options), removalListing),
  removeStore: ({ paths, options }) => listed(library.removeStore(paths, options), removalListing),
  copyShim,
  cmakeDir: () => {
    const path = fileURLToPath(new URL("../../cmake", import.meta.url));
    const report = { schemaVersion: library.SCHEMA_VERSION, ok: true, path };
    return { report, errors: [], lines: [path] };
  },
  fetchLlvm: async ({ paths, options }) => {
    if (paths.length > 0) throw new library.UsageError("--fetch-llvm takes no PATH; XDG_DATA_HOME chooses the place");
    const { path, isFetched } = await (await import("../pipeline/fetch/llvm.js")).fetchLlvm(options);
    const report = { schemaVersion: library.SCHEMA_VERSION, ok: true, path };
    return { report, errors: [], lines: [`${isFetched ? "Installed" : "Already installed:"} ${path}`] };
  },
};

async function hook({ paths, options }: Arguments): Promise<CommandOutput> {
  if (!options.targets && library.installedGpus().length === 0) {
    const report = { schemaVersion: library.SCHEMA_VERSION, ok: true, skipped: "no-gpu" };
    return {
      report,
      errors: [],
      lines: ["zluda_precompile: no AMD GPU was found, so there is nothing to do."],
      isSummary: true,
    };
  }
  try {
    // The workers inherit it, and Linux derives their disk priority from it.
    setPriority(constants.priority.PRIORITY_LOW);
  } catch {
    options.onProgress?.({ type: "note", message: "cannot lower the priority" });
  }
  return summarised(await library.precompile(paths, options));
}

async function extract({ paths, options, extract: directory = ".", list }: Arguments): Promise<CommandOutput> {
  const scanned = list ? await library.scan(paths, options) : undefined;
  const report = await library.extract(paths, directory, options);
  const done = `Extracted ${counted(report.extracted.length, "PTX file")} to ${directory}`;
  return listed({ ...scanned, ...report }, () => [...(scanned ? listing(scanned) : []), done]);
}

async function dumpAfter({ paths, options, dumpAfter: pass = "", json }: Arguments): Promise<CommandOutput> {
  // Only this mode needs the passes in the main process, and they are slow to load.
  const pipeline = await import("../pipeline/dump.js");
  const dumps: Dump[] = [];
  const problems = await pipeline.dumpAfter(paths, pass, options, (dump) => {
    if (json) dumps.push(dump);
    else process.stdout.write(formatLines([`// ${dump.file}, for ${dump.target}`, ...dump.text.split("\n")]));
  });
  return listed({ schemaVersion: library.SCHEMA_VERSION, ok: problems.length === 0, dumps, problems }, () => []);
}

function copyShim({ paths, without }: Arguments): CommandOutput {
  const report = { schemaVersion: library.SCHEMA_VERSION, ok: true, copied: library.copyShim(paths, { without }) };
  const errors = paths
    .map(directoryOf)
    .flatMap(variantsLackingAbove)
    .map(
      ({ root, count }) =>
        `zluda_precompile: the store in ${root} lacks ${counted(count, "variant")} that a launch may ask for. To run with no compiler, precompile again with --all-variants.`,
    );
  return { report, errors: [...new Set(errors)], lines: report.copied.map((path) => `Wrote ${path}`) };
}

function summarised(report: library.Report): CommandOutput {
  return { ...listed(report, () => summary(report, process.uptime())), isSummary: true };
}

function listed<T extends Pick<library.ScanReport, "ok" | "problems">>(
  report: T,
  lines: (report: T) => string[],
): CommandOutput {
  return { report, errors: errorMessages(report), lines: lines(report) };
}
