// CUDA's libraries of which we have versions of our own, over ROCm's.
import { readFileSync } from "node:fs";
import { UsageError } from "../support/errors.js";

/** One major release. */
export interface Library {
  /** As in `cuda_check --cublas12`. */
  readonly name: string;
  readonly family: string;
  /** The release of NVIDIA's whose API it has. */
  readonly version: string;
  readonly linux: string;
  readonly windows: string;
  /** Whether a program's own copy comes first, where that can be compiled at run time. */
  readonly yields?: boolean;
}

const TABLE = new URL("../../runtime-shim/libraries/libraries.json", import.meta.url);
export const LIBRARIES = JSON.parse(readFileSync(TABLE, "utf8")) as readonly Library[];

const ALL = "all";
const LIBRARY_NAMES = [...new Set(LIBRARIES.map(({ family }) => family)), ALL];

/** For an option that takes families or releases, joined by commas, and may be repeated. */
export const parseLibraryNames = (text: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...text.split(","),
];

/** NVIDIA's cuBLAS works through private functions of its own cuBLASLt, which must therefore be left out with it. */
export function librariesWithout(given: readonly string[]): Library[] {
  const names = given.map((name) => name.trim().toLowerCase());
  const unknown = names.find((name) => !LIBRARY_NAMES.includes(name) && !LIBRARIES.some((each) => each.name === name));
  if (unknown !== undefined) {
    throw new UsageError(`"${unknown}" is not one of ${LIBRARY_NAMES.join(", ")}, or a release such as cublas12`);
  }
  const left = new Set(names.flatMap((name) => [name, name.replace(/^cublas(?=\d*$)/, "cublaslt")]));
  return LIBRARIES.filter(({ name, family }) => !left.has(ALL) && !left.has(name) && !left.has(family));
}
