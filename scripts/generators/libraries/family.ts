// Joins NVIDIA's API for a family of libraries with the part of it that our sources use.
import glob from "fast-glob";
import type { Library } from "../../../pipeline/libraries.js";
import { ROOT, SetupError } from "../../setup/commands.js";
import { cc, compareNames, type Constants } from "../c-headers.js";
import { type Prototype, readDeclarations, type Typedef } from "./declarations.js";
import { isForwarded } from "./forwarders.js";
import { legacyRoutines } from "./legacy.js";
import { readReleaseApi, type ReleaseApi } from "./release-api.js";
import { newestOf, releasesOf } from "./releases.js";
import { vendorPackage } from "./vendor.js";

export type Release = Library & ReleaseApi;

export interface Family {
  readonly name: string;
  /** Oldest first. */
  readonly releases: readonly Release[];
  /** The functions for which our sources or the forwarders define do_NAME, sorted. They and the rest are as in the newest release. */
  readonly implemented: ReadonlyMap<string, Prototype>;
  /** The types in their prototypes, sorted. */
  readonly types: ReadonlyMap<string, Typedef>;
  /** The enumerations that those prototypes or our sources name, by their type or by a member. */
  readonly constants: Constants;
}

/** The identifiers in the family's sources after preprocessing, since macros define many of its functions. */
function identifiersIn(family: string): Set<string> {
  const files = glob.sync(`runtime-shim/libraries/${family}/*.c`, { cwd: ROOT });
  return new Set(cc(["-E", "-P", "-Iruntime-shim", "-DWITHOUT_GENERATED_API", ...files]).match(/\w+/g));
}

export function readFamily(name: string, downloadsAll: boolean): Family {
  const releases = releasesOf(name).map((library) => ({ ...library, ...readReleaseApi(library, downloadsAll) }));
  const declared = readDeclarations(vendorPackage(newestOf(name)));
  const identifiers = identifiersIn(name);

  const forwarded = (name === "cublas" ? [...declared.functions.values()] : [])
    .filter(isForwarded)
    .map((each) => `do_${each.name}`);
  const direct = new Set([...identifiers, ...forwarded].filter((identifier) => identifier.startsWith("do_")));
  const legacy =
    name === "cublas" ? legacyRoutines(declared.functions.values(), (twin) => direct.has(`do_${twin}`)) : [];
  const defined = [...direct, ...legacy.map((each) => `do_${each.name}`)].sort();
  const implemented = defined.map((identifier) => {
    const prototype = declared.functions.get(identifier.slice("do_".length));
    if (!prototype) throw new SetupError(`${identifier} names no function in NVIDIA's headers for ${name}`);
    return prototype;
  });
  const typeNames = new Set(
    implemented.flatMap(({ result, parameters }) => [result, ...parameters.map(({ base }) => base)]),
  );
  const isUsed = (identifier: string): boolean => identifiers.has(identifier) || typeNames.has(identifier);
  const enumerations = Object.entries(releases.at(-1)?.constants ?? {});
  return {
    name,
    releases,
    implemented: new Map(implemented.map((prototype) => [prototype.name, prototype])),
    types: new Map([...declared.types].filter(([type]) => typeNames.has(type)).sort(([a], [b]) => compareNames(a, b))),
    constants: Object.fromEntries(
      enumerations.filter(([type, members]) => [type, ...Object.keys(members)].some(isUsed)),
    ),
  };
}
