// Finds every module under the given paths, and its key, without unpacking any.
import { basename } from "node:path";
import { describeImage, type ModuleSource, readCubinKernels } from "../fatbin/index.js";
import { findFiles, type Image, InputError, type InputFile, scanFile } from "../scanner/index.js";
import { UsageError } from "./errors.js";
import type { StoreOptions } from "./options.js";
import type { FileReport, ImageReport, LibraryReport, Problem } from "./report.js";
import { eachStep } from "./steps.js";

export interface Occurrence {
  readonly image: Image;
  /** The directory whose store it belongs in. */
  readonly root: string;
}

export interface FoundModule extends ModuleSource {
  readonly occurrences: [Occurrence, ...Occurrence[]];
}

export interface Inventory {
  readonly files: readonly FileReport[];
  readonly modules: readonly FoundModule[];
  readonly libraries: readonly LibraryReport[];
  /** Later stages add to these. */
  readonly problems: Problem[];
}

export async function takeInventory(paths: readonly string[], options: StoreOptions): Promise<Inventory> {
  const inputs = findInputs(paths, options);
  const problems: Problem[] = [...inputs.problems];
  const files: FileReport[] = [];
  const modules = new Map<string, FoundModule>();
  const importers = new Map<string, string[]>();
  const libraryNames = new Set<string>();

  function addImage(image: Image, { root }: InputFile): ImageReport {
    const { module, entries } = describeImage(image);
    const report = {
      kind: image.kind,
      index: image.index,
      member: image.member,
      entries: entries.map(({ kind, target, size }) => ({ kind, target, size })),
    };
    if (!module) return { ...report, unavailableKernels: orProblem(problems, () => readCubinKernels(image)) ?? [] };
    const known = modules.get(module.key);
    if (known) known.occurrences.push({ image, root });
    else modules.set(module.key, { ...module, occurrences: [{ image, root }] });
    return { ...report, module: module.key };
  }

  await eachStep("scan", inputs.files, options, (input) => {
    const scanned = scanFile(input.path);
    problems.push(...scanned.problems);
    const images = scanned.images.flatMap((image) => orProblem(problems, () => addImage(image, input)) ?? []);
    if (images.length > 0) files.push({ path: input.path, images });
    for (const name of scanned.imports) importers.set(name, [...(importers.get(name) ?? []), input.path]);
    for (const name of [scanned.soname, basename(input.path)]) if (name) libraryNames.add(name.toLowerCase());
  });

  const libraries = [...importers.keys()].sort().map((name) => ({
    name,
    importedBy: importers.get(name) ?? [],
    scanned: libraryNames.has(name.toLowerCase()),
  }));
  return { files, modules: [...modules.values()], libraries, problems };
}

/** Bad input costs only itself: its problem is noted and the run goes on. */
export function orProblem<T>(problems: Problem[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(error.problem);
    return undefined;
  }
}

export function positionOf({ file, member, kind, index }: Image): Pick<Problem, "file" | "member" | "fatbin"> {
  return { file, member, fatbin: kind === "fatbin" || index > 1 ? index : undefined };
}

/** If no path at all exists, the command line is wrong. One bad path among good ones is only a problem. */
export function findInputs(paths: readonly string[], { followLinks, out }: StoreOptions): ReturnType<typeof findFiles> {
  if (paths.length === 0) throw new UsageError("name a file or directory to scan");
  const found = findFiles(paths, { followLinks, exclude: out === undefined ? [] : [out] });
  const absent = found.problems.filter(({ code }) => code === "no-such-path");
  if (absent.length < new Set(paths).size || found.files.length > 0) return found;
  throw new UsageError(absent.map(({ file, message, remedy }) => `${file}: ${message}; ${remedy}`).join("\n"));
}
