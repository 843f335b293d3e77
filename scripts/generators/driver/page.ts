// docs/driver-api.md: which of the driver's functions the shim implements.
import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { ROOT } from "../../setup/commands.js";
import { code, type GeneratedFile, page, table } from "../generated-file.js";
import type { DriverApi } from "./declarations.js";

/** The entry points that the shim's written sources define. */
export function implementedSymbols(): Set<string> {
  const sources = glob.sync("runtime-shim/{driver,images}/**/*.c", { cwd: ROOT, absolute: true });
  return new Set(sources.flatMap((file) => readFileSync(file, "utf8").match(/(?<=^CUresult )cu\w+(?=\()/gm) ?? []));
}

function describe(symbols: readonly string[], implemented: ReadonlySet<string>): string {
  const working = symbols.filter((symbol) => implemented.has(symbol));
  if (working.length === symbols.length) return "yes";
  return working.length === 0 ? "no" : `only ${working.map(code).join(", ")}`;
}

export function driverPage({ functions }: DriverApi): GeneratedFile {
  const revisions = new Map<string, string[]>();
  for (const { name, symbol, perThreadSuffix } of functions) {
    if (!perThreadSuffix) revisions.set(name, [...(revisions.get(name) ?? []), symbol]);
  }
  const implemented = implementedSymbols();
  const rows = [...revisions].map(([name, symbols]) => [code(name), describe(symbols, implemented)]);
  const working = rows.filter(([, answer]) => answer !== "no");
  return page(
    "docs/driver-api.md",
    `# Driver functions

The shim exports every function of the CUDA 11, 12 and 13 driver API, and implements ${working.length} of these ${rows.length}.
Any other returns \`CUDA_ERROR_NOT_SUPPORTED\` and prints its name once. So does an option that an implemented function
cannot honour. [Running programs](running.md#differences-from-nvidias-driver) lists where behaviour differs.

A row covers all versions of a function (\`_v2\` and so on), and their \`_ptds\` and \`_ptsz\` forms. Where it says "only
\`_v2\`", the first version is the one with 32-bit sizes that CUDA 3.2 replaced, which no header has selected since.

${table(["Function", "Implemented"], rows)}
`,
  );
}
