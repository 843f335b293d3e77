// CUDA's libraries that the shim stands in for, and the C products that they make. This imports no package.
import { readFileSync } from "node:fs";

/** A row for each major release, oldest first. `version` is the release of NVIDIA's whose API it has. */
export const LIBRARIES = JSON.parse(
  readFileSync(new URL("../../runtime-shim/libraries/libraries.json", import.meta.url)),
);

export const FAMILIES = [...new Set(LIBRARIES.map(({ family }) => family))];
export const releasesOf = (family) => LIBRARIES.filter((library) => library.family === family);
export const exportsFile = ({ family, name }) => `runtime-shim/libraries/${family}/exports/${name}.c`;

/** The names in a library's generated file. */
export function exportsOf(library) {
  const text = readFileSync(new URL(`../../${exportsFile(library)}`, import.meta.url), "utf8");
  const names = (rows) => [...text.matchAll(rows)].map(([, name]) => name);
  return {
    implemented: names(/^(?:IMPLEMENTED\([^,]*, |PROCEDURE\()(\w+)/gm),
    missing: names(/^MISSING\w*\((?:\w+, )?(\w+)/gm),
  };
}

/** The simulator's versions of ROCm's libraries: a folder of simulator/libraries/, and the name that ROCm 6 gives it. */
const SIMULATED = {
  rocblas: "librocblas.so.4",
  hipblaslt: "libhipblaslt.so.0",
  hipfft: "libhipfft.so.0",
  rocsparse: "librocsparse.so.1",
  miopen: "libMIOpen.so.1",
};

const shimProduct = (library) => ({
  file: `shim/${library.linux}`,
  alias: library === releasesOf(library.family).at(-1) ? library.linux.replace(/\.\d+$/, "") : undefined,
  symbolVersion: library.unversionedSymbols ? undefined : library.linux,
  include: "runtime-shim",
  sources: [`runtime-shim/libraries/{common,${library.family}}/*.c`, exportsFile(library), "runtime-shim/support/*.c"],
  flags: ["-fvisibility=hidden"],
});

const simulatorProduct = (folder, file, flags) => ({
  file: `simulator/${file}`,
  include: "simulator",
  sources: [`simulator/libraries/{common,${folder}}/*.c`, "simulator/support/*.c"],
  flags,
});

/** For build-native.js. */
export const libraryProducts = (simulatorFlags) =>
  Object.fromEntries([
    ...LIBRARIES.map((library) => [library.name, shimProduct(library)]),
    ...Object.entries(SIMULATED).map(([folder, file]) => [folder, simulatorProduct(folder, file, simulatorFlags)]),
  ]);
