import type { PtxFunction } from "../../ptx-frontend/index.js";
import type { Extent } from "../interface.js";
import type { MirFunction } from "../mir/function.js";
import type { CallGraph } from "./call-graph.js";
import { peakLiveWords } from "./live-words.js";

const MAX_THREADS = 1024;
const FEW_WORDS = 128;
/** With more registers than `words` for each, no more than `threads` fit on NVIDIA's chips. */
const LIKELY_BLOCKS = [
  { words: 224, threads: 256 },
  { words: FEW_WORDS, threads: 512 },
];
/** So few can hardly fill that many registers. */
const FEW_STATEMENTS = 250;

export function declaredExtent(kernel: PtxFunction, directive: string): Extent | undefined {
  const numbers = kernel.directives.get(directive);
  return numbers && [numbers[0] ?? 1, numbers[1] ?? 1, numbers[2] ?? 1];
}

/** The largest block that the kernel must run in. The smaller it is, the more registers LLVM may use. */
export function maxThreads(kernel: PtxFunction, hasHalfWaves = false): number {
  const [x, y, z] = declaredExtent(kernel, "reqntid") ?? declaredExtent(kernel, "maxntid") ?? [MAX_THREADS, 1, 1];
  return Math.min(x * y * z, hasHalfWaves ? MAX_THREADS / 2 : MAX_THREADS);
}

/**
 * The largest block that a kernel without launch bounds is likely to get, where that is below the limit. NVIDIA's chips
 * have 64 Ki registers for a block, so a kernel that needs many for each thread never gets 1,024 threads there.
 */
export function likelyThreads({ directives }: PtxFunction, functions: readonly MirFunction[]): number | undefined {
  if (directives.has("reqntid") || directives.has("maxntid")) return undefined;
  const long = functions.filter(({ statements }) => statements.length > FEW_STATEMENTS);
  const words = Math.min(
    Math.max(0, ...long.map((fn) => peakLiveWords(fn, FEW_WORDS))),
    ...(directives.get("maxnreg") ?? []),
  );
  return LIKELY_BLOCKS.find((each) => words > each.words)?.threads;
}

/** Half waves halve the largest block, which a kernel cannot bear if it requires a larger one. */
export function fitsHalfWaves(kernel: PtxFunction): boolean {
  return !kernel.directives.has("reqntid") || maxThreads(kernel) <= MAX_THREADS / 2;
}

/** Whether it asks which row of its block it is in. This errs on the side of yes, as where a comment names the register. */
export function readsRow({ bodies }: CallGraph): boolean {
  return [...bodies.keys()].some(({ module, span }) =>
    /%tid(?!\.x\b)/.test(module.source.text.slice(span?.start, span?.end)),
  );
}
