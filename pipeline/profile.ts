// Profiles: the kernels that programs asked for, as the shim records them. docs/profiles.md has the format.
import { LDS_OVERFLOW_SUFFIX } from "../amdgpu-backend/interface.js";
import type { WeightedKernel } from "../store/manifest.js";
import { decodeRecord } from "../store/records.js";
import { UsageError } from "../support/errors.js";
import { readLines } from "../support/text.js";
import type { PlacedModule } from "./placement.js";

const VERSION = "1";
const KEY = /^[0-9a-f]{64}$/;

/** For each module's key, the names of its kernels that are wanted. */
export type Profile = ReadonlyMap<string, ReadonlySet<string>>;

export function readProfiles(paths: readonly string[]): Profile {
  const profile = new Map<string, Set<string>>();
  for (const { module, name } of paths.flatMap(readKernels)) {
    profile.set(module, (profile.get(module) ?? new Set<string>()).add(name));
  }
  return profile;
}

/**
 * A template kernel is in the module of every source file that uses it, and NVIDIA's runtime takes any one of the
 * copies, not the same in each run. So a C++ kernel that is wanted from one module of a file is wanted from them all.
 */
export function withCopies(profile: Profile, modules: readonly PlacedModule[]): Profile {
  const filesOf = ({ unit }: PlacedModule): string[] => unit.occurrences.map(({ inputs }) => inputs[0].image.file);
  const byFile = new Map<string, string[]>();
  for (const module of modules.filter(({ unit }) => profile.has(unit.key))) {
    const mangled = [...(profile.get(module.unit.key) ?? [])].filter((name) => name.startsWith("_Z"));
    for (const file of filesOf(module)) byFile.set(file, [...(byFile.get(file) ?? []), ...mangled]);
  }
  return new Map(
    modules.map((module) => {
      const copies = filesOf(module).flatMap((file) => byFile.get(file) ?? []);
      return [module.unit.key, new Set([...(profile.get(module.unit.key) ?? []), ...copies])];
    }),
  );
}

/** The module's kernels that the profile names. Only a profile can ask for a kernel's LDS overflow build. */
export function profiledKernels(profile: Profile, { unit, manifest }: PlacedModule): WeightedKernel[] {
  const names = profile.get(unit.key);
  if (!names?.size) return [];
  const builds = manifest.kernels.flatMap((kernel) => [kernel, { ...kernel, name: kernel.name + LDS_OVERFLOW_SUFFIX }]);
  return builds.filter(({ name }) => names.has(name));
}

/** How many of the profile's kernels lie in none of the modules. */
export function countUnmatched(profile: Profile, modules: readonly PlacedModule[]): number {
  const matched = modules.flatMap((module) => profiledKernels(profile, module));
  return [...profile.values()].reduce((sum, names) => sum + names.size, 0) - matched.length;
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
