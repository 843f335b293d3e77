// Finds every module under the given paths, and its key, without unpacking any.
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { describeImage, type ModuleSource, readCubinKernels } from "../fatbin/index.js";
import { isCudaLibrary } from "../scanner/host-file.js";
import { findFiles, type Image, InputError, type InputFile, scanFile, type ScannedFile } from "../scanner/index.js";
import { userCache } from "../store/cache.js";
import { UsageError } from "../support/errors.js";
import { missingFunctions } from "./missing-functions.js";
import type { StoreOptions } from "./options.js";
import { isOurLibrary, isOurShim, replacementFor } from "./replaced.js";
import type { FileReport, ImageReport, LibraryReport, Problem, ReplacedFile } from "./report.js";
import { eachStep } from "./steps.js";
import { separateLinks, type Unit, Units } from "./units.js";
import type { PtxImage } from "./workers/protocol.js";

export interface FoundModule extends ModuleSource {
  readonly images: [Image, ...Image[]];
}

export interface Inventory {
  /** The files that are wheels, tar files and the like. */
  readonly packages: readonly InputFile[];
  readonly outwardLinks: readonly string[];
  /** The files that are or hold bare cubins. */
  readonly cubinFiles: readonly string[];
  /** The files that call NVRTC, but for NVIDIA's own libraries. */
  readonly nvrtcUsers: readonly string[];
  /** The application's copies of the shim. With one, it may run where there is no compiler. */
  readonly shims: readonly string[];
  readonly files: readonly FileReport[];
  /** Each distinct PTX text. */
  readonly modules: readonly FoundModule[];
  /** What is compiled: each module alone, or several linked. */
  readonly units: readonly Unit[];
  readonly libraries: readonly LibraryReport[];
  readonly replaced: readonly ReplacedFile[];
  /** Later stages add theirs to this list. */
  readonly problems: Problem[];
}

export async function takeInventory(paths: readonly string[], options: StoreOptions): Promise<Inventory> {
  return inventoryOf(findInputs(paths, options), options);
}

/** The PTX that programs made at run time, which the cache keeps. There may be no cache yet. */
export async function takeInventoryOfCache(options: StoreOptions): Promise<Inventory> {
  const found = findFiles([userCache().path].filter(existsSync), {});
  return inventoryOf({ ...found, replaced: [] }, options);
}

async function inventoryOf(inputs: ReturnType<typeof findInputs>, options: StoreOptions): Promise<Inventory> {
  const problems: Problem[] = [...inputs.problems];
  const files: FileReport[] = [];
  const modules = new Map<string, FoundModule>();
  const units = new Units();
  const toLink: { input: PtxImage; root: string }[] = [];
  const importers = new Map<string, string[]>();
  const libraryNames = new Set<string>();
  const importedFunctions = new Set<string>();
  const packages: InputFile[] = [];
  const cubinFiles: string[] = [];
  const nvrtcUsers: string[] = [];
  const bodyKeys = new Map<Image, string>();

  function addImage(image: Image): ImageReport {
    const { module, entries } = describeImage(image);
    const report = {
      kind: image.kind,
      index: image.index,
      member: image.member,
      entries: entries.map(({ kind, target, size }) => ({ kind, target, size })),
    };
    if (!module) return { ...report, unavailableKernels: orProblem(problems, () => readCubinKernels(image)) ?? [] };
    if (module.bodyKey) bodyKeys.set(image, module.bodyKey);
    const known = modules.get(module.key);
    if (known) known.images.push(image);
    else modules.set(module.key, { ...module, images: [image] });
    return { ...report, module: module.key };
  }

  function addFile({ path, root }: InputFile, { images, links }: ScannedFile): FileReport {
    const reports = new Map<Image, ImageReport>();
    for (const image of images) orProblem(problems, () => reports.set(image, addImage(image)));
    const ptxImagesOf = (some: readonly Image[]): PtxImage[] =>
      some.flatMap((image) => {
        const key = reports.get(image)?.module;
        return key === undefined ? [] : { key, bodyKey: bodyKeys.get(image), image };
      });

    if (options.link) {
      toLink.push(...ptxImagesOf(images).map((input) => ({ input, root })));
      return { path, images: [...reports.values()] };
    }
    const relocatable = new Set(links.flatMap(({ inputs }) => inputs));
    const others = images.filter((image) => !relocatable.has(image));
    for (const input of ptxImagesOf(others)) units.add([input], root);
    const withoutPtx = others.filter((image) => reports.get(image)?.module === undefined);
    for (const inputs of links.flatMap((link) => separateLinks(link.inputs, withoutPtx)).map(ptxImagesOf)) {
      const link = units.add(inputs, root);
      for (const { image } of inputs) reports.set(image, { ...(reports.get(image) as ImageReport), link });
    }
    if (links.some(({ isComplete }) => !isComplete)) {
      const message = `${path} holds relocatable code that is not linked yet; precompile the program that it goes into`;
      options.onProgress?.({ type: "note", message });
    }
    return { path, images: [...reports.values()] };
  }

  await eachStep("scan", inputs.files, options, (input) => {
    const scanned = scanFile(input.path);
    problems.push(...scanned.problems);
    const file = addFile(input, scanned);
    if (file.images.length > 0) files.push(file);
    if (scanned.isPackage) packages.push(input);
    if (scanned.hasCubin) cubinFiles.push(input.path);
    if (scanned.usesNvrtc && !isCudaLibrary(scanned.soname ?? basename(input.path))) nvrtcUsers.push(input.path);
    if (!replacementFor(input.path)) for (const name of scanned.importedFunctions) importedFunctions.add(name);
    for (const name of scanned.imports) importers.set(name, [...(importers.get(name) ?? []), input.path]);
    for (const name of [scanned.soname, basename(input.path)]) if (name) libraryNames.add(name.toLowerCase());
  });

  if (toLink[0])
    units.add(
      toLink.map(({ input }) => input),
      toLink[0].root,
    );
  const libraries = [...importers.keys()].sort().map((name) => ({
    name,
    importedBy: importers.get(name) ?? [],
    scanned: libraryNames.has(name.toLowerCase()),
    missingFunctions: missingFunctions(name, importedFunctions),
  }));
  return {
    packages,
    outwardLinks: inputs.outwardLinks,
    cubinFiles,
    nvrtcUsers,
    shims: inputs.files.map(({ path }) => path).filter(isOurShim),
    files,
    modules: [...modules.values()],
    units: units.list(),
    libraries,
    replaced: inputs.replaced,
    problems,
  };
}

/** Gives what `read` does. If the input is bad, notes the problem instead, so that the run can go on. */
export function orProblem<T>(problems: Problem[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(error.problem);
    return undefined;
  }
}

export function findInputs(
  paths: readonly string[],
  options: StoreOptions,
): ReturnType<typeof findFiles> & { replaced: ReplacedFile[] } {
  const { files, ...found } = findPaths(paths, options);
  const skipped = options.skipReplaced === true;
  const replaced = files.flatMap(({ path }) => {
    const library = replacementFor(path);
    return library && !isOurLibrary(path) ? { path, library: library.name, skipped } : [];
  });
  const isWanted = ({ path }: InputFile): boolean => !skipped || !replaced.some((file) => file.path === path);
  return { ...found, files: files.filter(isWanted), replaced };
}

/** If no path at all exists, the command line is wrong. One bad path among good ones is only a problem. */
function findPaths(paths: readonly string[], { followLinks, out }: StoreOptions): ReturnType<typeof findFiles> {
  if (paths.length === 0) throw new UsageError("name a file or directory to scan");
  const found = findFiles(paths, { followLinks, exclude: out === undefined ? [] : [out] });
  const absent = found.problems.filter(({ code }) => code === "no-such-path");
  if (absent.length < new Set(paths).size || found.files.length > 0) return found;
  throw new UsageError(absent.map(({ file, message, remedy }) => `${file}: ${message}; ${remedy}`).join("\n"));
}
