// Cuts a sample of a package's kernels out of its modules, as PTX that any compiler can be given.
import { type Module, parseModule, type PtxFunction } from "../ptx-frontend/index.js";
import { groupBy } from "../support/collections.js";
import type { PackageModule } from "./runs.js";

/** Of the kernels' text, not counting the longest. */
const SAMPLE_BYTES = 6e6;
const LONGEST = 2;
const LINKAGE = /\.(?:visible|weak)\s+$/;

interface Kernel {
  readonly module: PackageModule;
  readonly name: string;
  readonly bytes: number;
}

const lengthOf = ({ span }: PtxFunction): number => (span ? span.end - span.start : 0);

/**
 * Kernels at even steps through the package, its longest, and the longest of those whose names have `slowest` in them.
 * Gives the text of each module that has any.
 */
export function sampleOf(modules: readonly PackageModule[], slowest?: string): string[] {
  const distinct = new Map(modules.map((module) => [module.key, module]));
  const kernels = [...distinct.values()].flatMap((module): Kernel[] =>
    // A copy of the name lets the module's text go.
    parseModule(module.read()).kernels.map((each) => ({
      module,
      name: structuredClone(each.name),
      bytes: lengthOf(each),
    })),
  );
  const step = Math.ceil(kernels.reduce((sum, { bytes }) => sum + bytes, 0) / SAMPLE_BYTES);
  const byLength = kernels.toSorted((a, b) => b.bytes - a.bytes);
  const chosen = [
    ...kernels.filter((_, index) => index % step === step >> 1),
    ...byLength.slice(0, LONGEST),
    ...byLength.filter(({ name }) => slowest && name.includes(slowest)).slice(0, 1),
  ];
  return Array.from(
    groupBy(chosen, ({ module }) => module),
    ([module, some]) => withOnly(parseModule(module.read()), new Set(some.map(({ name }) => name))),
  );
}

function withOnly({ source: { text }, kernels }: Module, names: ReadonlySet<string>): string {
  const pieces: string[] = [];
  let kept = 0;
  for (const { at, span } of kernels.filter(({ name }) => !names.has(name))) {
    pieces.push(text.slice(kept, text.lastIndexOf(".entry", at)).replace(LINKAGE, ""));
    kept = span?.end ?? at;
  }
  return pieces.join("") + text.slice(kept);
}
