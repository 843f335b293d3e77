// docs/library-api.md: which of the libraries' functions are implemented.
import { code, type GeneratedFile, page, table } from "../generated-file.js";
import type { Family } from "./family.js";

const TITLES: Readonly<Record<string, string>> = {
  nvml: "NVML",
  cublas: "cuBLAS",
  cublaslt: "cuBLASLt",
  cufft: "cuFFT",
  cusparse: "cuSPARSE",
  cudnn: "cuDNN",
  cupti: "CUPTI",
};

function summaryRows({ releases, implemented }: Family): (string | number)[][] {
  return releases.map(({ name, linux, windows, version, functions }) => {
    const exported = Object.keys(functions);
    const working = exported.filter((each) => implemented.has(each));
    return [name, code(linux), code(windows), version, exported.length, working.length];
  });
}

function section({ name: family, releases, implemented }: Family): string {
  const names = [...implemented.keys()].filter((name) => !name.endsWith("_64"));
  const rows = names.map((name) => {
    const wide = implemented.has(`${name}_64`) ? ", and its `_64` form" : "";
    const having = releases.filter(({ functions }) => name in functions).map((release) => release.name);
    return [code(name) + wide, having.join(", ")];
  });
  return `## ${TITLES[family] ?? family}\n\n${table(["Function", "In"], rows)}`;
}

export function librariesPage(families: readonly Family[]): GeneratedFile {
  const head = ["Library", "On Linux", "On Windows", "Release", "Exported", "Implemented"];
  return page(
    "docs/library-api.md",
    `# Library functions

Each library exports every function of NVIDIA's release. The ones listed here work, within the
[limits](libraries.md#differences-from-nvidias-libraries) of each. Any other returns the library's \`NOT_SUPPORTED\` and
prints its name once. One that has no status to return prints its name and ends the program.

${table(head, families.flatMap(summaryRows))}

${families.map(section).join("\n\n")}
`,
  );
}
