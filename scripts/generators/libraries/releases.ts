// The rows of runtime-shim/libraries/libraries.json, by family.
import { LIBRARIES, type Library } from "../../../pipeline/libraries.js";

export const FAMILIES = [...new Set(LIBRARIES.map(({ family }) => family))];

/** Oldest first. */
export const releasesOf = (family: string): Library[] => LIBRARIES.filter((library) => library.family === family);

export function newestOf(family: string): Library {
  const newest = releasesOf(family).at(-1);
  if (!newest) throw new Error(`libraries.json has no family ${family}`);
  return newest;
}
