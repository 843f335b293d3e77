import { installTools, TO_CHECK, TO_RUN_NVCC } from "../../setup/tools.js";
import { type GeneratedFile, missingFunctionsFile } from "../generated-file.js";
import { type Family, readFamily } from "./family.js";
import { forwarderFiles, isForwarded } from "./forwarders.js";
import { cudnnKernels } from "./kernels.js";
import { legacyFile } from "./legacy.js";
import { librariesPage } from "./page.js";
import { snapshot } from "./release-api.js";
import { FAMILIES } from "./releases.js";
import { familyTables } from "./tables.js";
import { isLargeDownload } from "./vendor.js";

/** `downloadsAll` also renews the snapshots of the releases whose packages are large. */
export function generateLibraries(downloadsAll: boolean): GeneratedFile[] {
  installTools([...TO_CHECK, ...TO_RUN_NVCC]);
  const families = FAMILIES.map((name) => readFamily(name, downloadsAll));
  const large = downloadsAll ? families.flatMap(({ releases }) => releases.filter(isLargeDownload)) : [];
  return [
    ...large.map((release) => snapshot(release, release)),
    ...families.flatMap(familyTables),
    ...forwarderFiles(families.flatMap(({ implemented }) => [...implemented.values()].filter(isForwarded))),
    ...families.filter(({ name }) => name === "cublas").map(({ implemented }) => legacyFile(implemented)),
    cudnnKernels(),
    librariesPage(families),
    missingFunctionsFile(
      "library",
      families.map((family) => [family.name, missingIn(family)]),
    ),
  ];
}

function missingIn({ releases, implemented }: Family): string[] {
  const exported = new Set(releases.flatMap(({ functions }) => Object.keys(functions)));
  return [...exported].filter((name) => !implemented.has(name)).sort();
}
