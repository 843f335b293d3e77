// Profiles: the kernels that programs asked for, as the shim records them. docs/profiles.md has the format.
import { userCache } from "../store/cache.js";
import type { WeightedKernel } from "../store/manifest.js";
import { decodeRecord } from "../store/records.js";
import { usedKernels } from "../store/used.js";
import { UsageError } from "../support/errors.js";
import { readLines } from "../support/text.js";
import type { Inventory } from "./inventory.js";
import type { CheckOptions } from "./options.js";
import type { Problem } from "./report.js";
import { FROM_CACHE } from "./run-time-kernels.js";
import type { Unit } from "./units.js";
import { buildsOf, type Named } from "./workers/batches.js";

const VERSION = "1";
const KEY = /^[0-9a-f]{64}$/;
/** nvcc's names for an unnamed namespace and for what is static: the source file's name between two hashes. */
const FILE_SCOPE = /\d+(?:_GLOBAL__N__|_INTERNAL_)[0-9a-f]{8}_\d+_(\w+?)_[0-9a-f]{8}[\d_]*/g;

/** For each module's key, the names of its kernels that are wanted. */
export type Profile = ReadonlyMap<string, ReadonlySet<string>>;

/** Undefined if the options ask for every kernel. The kernels that programs have used come with no key. */
export function readProfiles({ profiles, used }: CheckOptions): Profile | undefined {
  if (!profiles && !used) return undefined;
  const profile = new Map(used ? [["", new Set(usedKernels())]] : []);
  for (const { module, name } of profiles?.flatMap(readKernels) ?? []) {
    profile.set(module, (profile.get(module) ?? new Set<string>()).add(name));
  }
  return profile;
}

/** The same in every build of an application. */
function lastingName(name: string): string {
  return name.replace(FILE_SCOPE, "$1");
}

/** The lasting names of the profile's kernels whose modules are not among these, as after a rebuild. */
function orphansOf(profile: Profile, units: readonly Unit[]): Set<string> {
  const present = new Set(units.map(({ key }) => key));
  return new Set([...profile].flatMap(([key, names]) => (present.has(key) ? [] : [...names].map(lastingName))));
}

export interface KernelChoice {
  /** The kernels of a module that a run is to compile. */
  from<Kernel extends Named>(unit: Unit, kernels: readonly Kernel[]): Kernel[];
  /** Whether it is plain, without reading the module, that none will be chosen. */
  passesOver(unit: Unit): boolean;
}

/**
 * Chooses the kernels and variants that the profile names by key, or else by name alone. It needs no other module's
 * manifest, so it serves while those are still being read.
 *
 * A template kernel is in the module of every source file that uses it, and NVIDIA's runtime takes any one of the
 * copies, not the same in each run. So a C++ kernel that is wanted from one module of a file is wanted from them all.
 */
export function choiceOf(profile: Profile, units: readonly Unit[]): KernelChoice {
  const orphans = orphansOf(profile, units);
  const filesOf = ({ occurrences }: Unit): string[] => occurrences.map(({ inputs }) => inputs[0].image.file);
  const copies = new Map(units.flatMap(filesOf).map((file) => [file, new Set<string>()]));
  for (const unit of units) {
    const mangled = [...(profile.get(unit.key) ?? [])].filter((name) => name.startsWith("_Z"));
    for (const file of filesOf(unit)) for (const name of mangled) copies.get(file)?.add(name);
  }
  const exactNames = (unit: Unit): (ReadonlySet<string> | undefined)[] => [
    profile.get(unit.key),
    ...[...new Set(filesOf(unit))].map((file) => copies.get(file)),
  ];
  return {
    from(unit, kernels) {
      const exact = exactNames(unit);
      return buildsOf(kernels).filter(
        ({ name }) => exact.some((names) => names?.has(name)) || (orphans.size > 0 && orphans.has(lastingName(name))),
      );
    },
    passesOver: (unit) => orphans.size === 0 && exactNames(unit).every((names) => !names?.size),
  };
}

/** How many kernels of profile files are not among those chosen. */
export function countUnmatched(profile: Profile, chosen: readonly WeightedKernel[]): number {
  const found = new Set(chosen.map(({ name }) => lastingName(name)));
  const recorded = [...profile].flatMap(([key, names]) => (key === "" ? [] : [...names]));
  return recorded.filter((name) => !found.has(lastingName(name))).length;
}

/** For a profile that has left nothing to compile or check. */
export function unmatchedProfile({ profiles = [] }: CheckOptions, { nvrtcUsers, modules }: Inventory): Problem {
  const [file = "--used"] = profiles;
  const recordAgain = `record a run of this application with zluda --record, or leave out ${profiles.length > 0 ? "--profile" : "--used"} to compile every kernel`;
  const mayMakePtx = nvrtcUsers.length > 0 || modules.length === 0;
  return {
    code: "unmatched-profile",
    file,
    message: `${profiles.length > 0 ? "the profile names" : "your programs have used"} no kernel of these files`,
    remedy: mayMakePtx ? `if the application makes its PTX as it runs, ${FROM_CACHE}` : recordAgain,
  };
}

/** The same, where the PTX is to come from the cache. */
export function unusedCache(): Problem {
  return {
    code: "unmatched-profile",
    file: userCache().path,
    message: "the cache has the PTX of no kernel that your programs have used",
    remedy: "run the application once with the compiler, as this user and with the same XDG_CACHE_HOME",
  };
}

function readKernels(path: string): { module: string; name: string }[] {
  const kernels = [];
  let started = false;
  for (const [index, text] of readLines(path, "the profile").entries()) {
    // Trimming also removes the byte-order mark of a file that was joined on.
    const line = text.trim().replace(/\s+/g, " ");
    if (line === "" || line.startsWith("#")) continue;
    const refuse = (message: string): UsageError => new UsageError(`${path}:${index + 1}: ${message}`);
    const { word, fields } = decodeRecord(line);
    if (word !== "profile" && !started) throw refuse("this is not a profile; record one with zluda --record");
    started = true;
    if (word === "profile" && fields.version !== VERSION) {
      throw refuse(`only version ${VERSION} of profiles is known; update zluda_precompile`);
    }
    if (word !== "kernel") continue;
    const { module = "", name } = fields;
    if (!KEY.test(module) || !name) throw refuse("expected: kernel module=KEY name=NAME");
    if ("version" in fields) throw refuse("two lines have run together; end each profile with a line break");
    kernels.push({ module, name });
  }
  if (!started) throw new UsageError(`${path}: the profile is empty; record one with zluda --record`);
  return kernels;
}
