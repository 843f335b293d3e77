// What one release of a library exports, and the values of its constants.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Library } from "../../../pipeline/libraries.js";
import { ROOT } from "../../setup/commands.js";
import { type Constants, evaluateConstants } from "../c-headers.js";
import { type GeneratedFile, MARK } from "../generated-file.js";
import { headersOf, readDeclarations } from "./declarations.js";
import { earlierPackages, exportedFunctions, isLargeDownload, vendorPackage } from "./vendor.js";

/** What a function returns, as far as its stub must know. */
export type ResultKind = "status" | "other";

export interface ReleaseApi {
  /** Sorted by name. */
  readonly functions: Readonly<Record<string, ResultKind>>;
  readonly constants: Constants;
}

/** A function that no header declares is taken to return a status, as nearly all do. */
function kindOf(result: string | undefined): ResultKind {
  return result === undefined || /(Status|Result|Return)(_t)?$/.test(result) ? "status" : "other";
}

function readFromVendor(library: Library): ReleaseApi {
  const current = vendorPackage(library);
  const packages = [...earlierPackages(library), current];
  const declarations = packages.map(readDeclarations);
  const prototypes = new Map(declarations.flatMap(({ functions }) => [...functions]));
  const names = packages.flatMap(
    (each) => exportedFunctions(each) ?? [...prototypes.keys(), ...(each.undeclared ?? [])],
  );
  const enumerations = declarations.at(-1)?.enumerations ?? [];
  return {
    functions: Object.fromEntries(names.sort().map((name) => [name, kindOf(prototypes.get(name)?.result)])),
    constants: evaluateConstants(headersOf(current), current.headers.at(-1) ?? "", enumerations),
  };
}

const snapshotPath = ({ name }: Library): string => `scripts/generators/libraries/generated/${name}.json`;

/** A release whose package is a large download has its API committed, so that nobody need fetch the package. */
export function snapshot(library: Library, { functions, constants }: ReleaseApi): GeneratedFile {
  return { path: snapshotPath(library), text: `${JSON.stringify({ mark: MARK, functions, constants }, null, 2)}\n` };
}

/** `downloadsAll` reads even a large package, in place of its snapshot. */
export function readReleaseApi(library: Library, downloadsAll = false): ReleaseApi {
  if (downloadsAll || !isLargeDownload(library)) return readFromVendor(library);
  return JSON.parse(readFileSync(join(ROOT, snapshotPath(library)), "utf8")) as ReleaseApi;
}
