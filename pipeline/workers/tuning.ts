// How each kind of worker is started: its program, and the settings of V8 and malloc that make it fastest.
import type { Relocatable } from "../../amdgpu-backend/llvm/interface.js";
import type { ModuleFiles } from "../../store/manifest.js";
import { cxxRuntimeFor } from "../../support/cxx-runtime.js";
import { findLibLlvm } from "../../support/toolchain.js";
import type { DescribeRequest, HashedBatch, LlvmRequest, LoweringRequest } from "./protocol.js";
import { WorkerProcess } from "./worker-process.js";

export type LoweringWorker = WorkerProcess<DescribeRequest | LoweringRequest, ModuleFiles | readonly HashedBatch[]>;
export type LlvmWorker = WorkerProcess<LlvmRequest, Relocatable>;

export interface WorkerOptions {
  /** How many workers may be busy at once. */
  readonly cores: number;
  /** The workers run at the lowest priority. */
  readonly isBackground?: boolean;
  /** In place of `lowering-worker.js`. It must call `serve`. */
  readonly loweringProgram?: URL;
}

const NO_BACKGROUND_THREADS = "--single-threaded";

const NODE_20_FLAGS = [
  // It has no cheap optimiser between its first tier and its last, so only the hottest code is worth that.
  "--interrupt-budget=300000",
  // These would cost that optimiser more time than they save.
  "--no-turbo-loop-peeling",
  "--no-turbo-inline-array-builtins",
  "--max-inlined-bytecode-size=100",
  // Statements and operands have more than the four shapes that V8 expects of a value.
  "--max-valid-polymorphic-map-count=10",
];

const LOWERING_FLAGS = [
  // The other cores are busy with other workers.
  "--single-threaded-gc",
  // A kernel's tree and IR are then freed from the young generation, which saves a quarter of the time.
  "--min-semi-space-size=32",
  "--max-semi-space-size=64",
  "--no-allocation-site-pretenuring",
  "--expose-gc",
  // The old generation is small, and is collected only because large buffers come and go.
  "--no-compact",
  "--no-flush-bytecode",
  // Deep inlining costs V8 more time than the inlined code ever saves.
  "--max-inlined-bytecode-size-cumulative=200",
  ...(process.versions.node.startsWith("20.") ? NODE_20_FLAGS : []),
];

/** LLVM allocates and frees millions of objects. It is faster when malloc caches more of them, and keeps huge pages. */
const MALLOC_TUNABLES = Object.entries({
  tcache_count: 4000,
  top_pad: 16 << 20,
  mmap_threshold: 32 << 20,
  trim_threshold: 256 << 20,
  hugetlb: 1,
  // Each of V8's threads would otherwise have a huge page zeroed for it.
  arena_max: 1,
}).map(([name, value]) => `glibc.malloc.${name}=${value}`);

/** With several cores, V8's optimiser runs in the background, on a core that still waits for its first batch. */
export function loweringWorker({ cores, isBackground, loweringProgram }: WorkerOptions): LoweringWorker {
  const program = loweringProgram ?? new URL("../../bundles/lowering-worker.js", import.meta.url);
  const execArgv = cores === 1 ? [NO_BACKGROUND_THREADS, ...LOWERING_FLAGS] : LOWERING_FLAGS;
  return new WorkerProcess({ program, args: () => [], execArgv, env: environment, isBackground });
}

/** LLVM is sought only when the worker starts, so a run that compiles nothing needs none. */
export function llvmWorker({ isBackground }: WorkerOptions): LlvmWorker {
  const program = new URL("llvm-worker.js", import.meta.url);
  // Its own code does too little to be worth optimising.
  const execArgv = [NO_BACKGROUND_THREADS, "--no-opt"];
  const env = (): NodeJS.ProcessEnv => ({ ...environment(), ...cxxRuntimeFor(findLibLlvm()) });
  return new WorkerProcess({ program, args: () => [findLibLlvm()], execArgv, env, isBackground });
}

function environment(): NodeJS.ProcessEnv {
  return {
    ...process.env,
    // Reading certificates would triple Node's start-up time, and a worker uses no network.
    NODE_EXTRA_CA_CERTS: undefined,
    GLIBC_TUNABLES: [...MALLOC_TUNABLES, process.env.GLIBC_TUNABLES].filter(Boolean).join(":"),
  };
}
