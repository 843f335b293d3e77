// Cuts a sample of a package's kernels out of its modules, as PTX that any compiler can be given.
import { findFaults } from "../amdgpu-backend/validate.js";
import { type Module, parseModule, type PtxFunction } from "../ptx-frontend/index.js";
import { groupBy } from "../support/collections.js";
import { sha256 } from "../support/sha256.js";
import type { PackageModule } from "./runs.js";

/** Of the kernels' text, not counting the longest. */
const SAMPLE_BYTES = 8e6;
const LONGEST = 2;
const LINKAGE = /\.(?:visible|weak)\s+$/;

export interface SampledModule {
  readonly text: string;
  /** How often the package holds this very module. */
  readonly copies: number;
}

interface Kernel {
  readonly module: PackageModule;
  readonly name: string;
  readonly bytes: number;
}

const lengthOf = ({ span }: PtxFunction): number => (span ? span.end - span.start : 0);

/**
 * A share of the package's kernels, its longest, and the longest of those whose names have `slowest` in them. The share
 * is chosen by name, so a kernel that several modules repeat is in it with all its copies or none.
 */
export function sampleOf(modules: readonly PackageModule[], slowest?: string): SampledModule[] {
  const copies = groupBy(modules, ({ key }) => key);
  const kernels = [...copies.values()].flatMap(([module]): Kernel[] =>
    // A copy of the name lets the module's text go.
    parseModule(module.read()).kernels.map((each) => ({
      module,
      name: structuredClone(each.name),
      bytes: lengthOf(each),
    })),
  );
  const share = SAMPLE_BYTES / kernels.reduce((sum, { bytes }) => sum + bytes, 0);
  const byLength = kernels.toSorted((a, b) => b.bytes - a.bytes);
  const chosen = [
    ...kernels.filter(({ module, name }) => fractionOf(name, module) < share),
    ...byLength.slice(0, LONGEST),
    ...byLength.filter(({ name }) => slowest && name.includes(slowest)).slice(0, 1),
  ];
  const sampled = Array.from(
    groupBy(chosen, ({ module }) => module),
    ([{ key, read }, some]) => ({
      text: withOnly(parseModule(read()), new Set(some.map(({ name }) => name))),
      copies: copies.get(key)?.length ?? 1,
    }),
  );
  // Relocatable code may call into another module, and no compiler takes that alone.
  return sampled.filter(({ text }) => findFaults(parseModule(Buffer.from(text, "latin1"))).size === 0);
}

/** From 0 to 1, as if at random. Only a mangled name tells what the kernel is, whichever module has it. */
function fractionOf(name: string, { key }: PackageModule): number {
  return Number.parseInt(sha256(name.startsWith("_Z") ? name : key + name).slice(0, 8), 16) / 2 ** 32;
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
