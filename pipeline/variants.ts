// The further builds of a kernel that only some launches ask for. The shim chooses in driver/module/variants.c.
import { dirname } from "node:path";
import { GENERAL_SUFFIX, LDS_OVERFLOW_SUFFIX, type Variant, VARIANTS } from "../amdgpu-backend/interface.js";
import { type Coverage, coverageOf } from "../store/coverage.js";
import { Store, StoreError } from "../store/store.js";
import { realPath } from "../support/file-names.js";

/** The variants that a launch of this kernel may ask for. Its usual build tells, so there are none without that. */
export function variantsOf(coverage: Coverage, name: string): string[] {
  const usual = coverage.get(name)?.result;
  if (!usual || "code" in usual || isVariant(name)) return [];
  const { hasFixedShared, assumedThreads, assumesOneRow, assumesAlignedRows, assumesFullWaves } = usual;
  const assumes = assumedThreads !== undefined || assumesOneRow || assumesAlignedRows || assumesFullWaves;
  const isNeeded = (suffix: Variant): boolean =>
    !(hasFixedShared && suffix.startsWith(LDS_OVERFLOW_SUFFIX)) && (assumes || !suffix.endsWith(GENERAL_SUFFIX));
  return VARIANTS.filter((suffix) => suffix !== "" && isNeeded(suffix)).map((suffix) => name + suffix);
}

export const isVariant = (name: string): boolean => name.includes(".");

/** Each directory at or above this one whose store lacks variants of the kernels that it has, and how many. */
export function variantsLackingAbove(directory: string): { root: string; count: number }[] {
  const lacking = [];
  for (let root = realPath(directory); ; root = dirname(root)) {
    const count = countLacking(Store.beside(root));
    if (count > 0) lacking.push({ root, count });
    if (root === dirname(root)) return lacking;
  }
}

function countLacking(store: Store): number {
  const lackingIn = (key: string, target: string): number => {
    const coverage = coverageOf(store.readParts(key, target));
    return [...coverage.keys()].flatMap((name) => variantsOf(coverage, name)).filter((name) => !coverage.has(name))
      .length;
  };
  try {
    const counts = store.keys().flatMap((key) => store.targets(key).map((target) => lackingIn(key, target)));
    return counts.reduce((sum, count) => sum + count, 0);
  } catch (error) {
    // A store that this user cannot read is not one that they are shipping.
    if (error instanceof StoreError) return 0;
    throw error;
  }
}
