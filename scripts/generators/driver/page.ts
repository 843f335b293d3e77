// docs/driver-api.md: which of the driver's functions the shim implements.
import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { ROOT } from "../../setup/commands.js";
import { code, type GeneratedFile, page, table } from "../generated-file.js";
import type { DriverApi } from "./declarations.js";
import { reasonFor, REASONS } from "./reasons.js";

/** The entry points that the shim's written sources define. */
export function implementedSymbols(): Set<string> {
  const sources = glob.sync("runtime-shim/{driver,images}/**/*.c", { cwd: ROOT, absolute: true });
  return new Set(sources.flatMap((file) => readFileSync(file, "utf8").match(/(?<=^CUresult )cu\w+(?=\()/gm) ?? []));
}

function describe(name: string, symbols: readonly string[], implemented: ReadonlySet<string>): string {
  const working = symbols.filter((symbol) => implemented.has(symbol));
  if (working.length === symbols.length) return "yes";
  if (working.length > 0) return `only ${working.map(code).join(", ")}`;
  return `no: ${reasonFor(name).feature}`;
}

export function driverPage({ functions }: DriverApi): GeneratedFile {
  const revisions = new Map<string, string[]>();
  for (const { name, symbol, perThreadSuffix } of functions) {
    if (!perThreadSuffix) revisions.set(name, [...(revisions.get(name) ?? []), symbol]);
  }
  const implemented = implementedSymbols();
  const rows = [...revisions].map(([name, symbols]) => [code(name), describe(name, symbols, implemented)]);
  const working = rows.filter(([, answer]) => !answer?.startsWith("no"));
  return page(
    "docs/driver-api.md",
    `# Driver functions

The shim exports every function of the CUDA 11, 12 and 13 driver API, and implements ${working.length} of these ${rows.length}.
Any other returns \`CUDA_ERROR_NOT_SUPPORTED\` and prints its name once. So does an option that an implemented function
cannot honour. [Running programs](running.md#differences-from-nvidias-driver) lists where behaviour differs.

## What is left out, and why

${table(
  ["Feature", "Reason"],
  REASONS.map(({ feature, why }) => [feature, why]),
)}

## Every function

A row covers all versions of a function (\`_v2\` and so on), and their \`_ptds\` and \`_ptsz\` forms. Where it says "only
\`_v2\`", the first version is the one with 32-bit sizes that CUDA 3.2 replaced, which no header has selected since.
For a stream's waits and writes on memory, it is one that NVIDIA's driver refuses too.

${table(["Function", "Implemented"], rows)}
`,
  );
}
