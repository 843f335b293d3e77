// The two kinds of worker, and how each is tuned.
import type { Toolchain } from "../../support/toolchain.js";
import type { CompiledBatch, EncodedBatch, LlvmRequest, LoweringRequest } from "./protocol.js";
import { WorkerProcess } from "./worker-process.js";

export type LoweringWorker = WorkerProcess<LoweringRequest, readonly EncodedBatch[]>;
export type LlvmWorker = WorkerProcess<LlvmRequest, CompiledBatch>;

const ON_ONE_CORE = "--single-threaded";

const FOR_LOWERING = [
  // The other cores have workers of their own.
  "--single-threaded-gc",
  // A kernel's tree and IR then die young, which saves a quarter of the time.
  "--min-semi-space-size=32",
  "--max-semi-space-size=64",
  "--no-allocation-site-pretenuring",
  "--expose-gc",
  // Deep inlining takes V8 longer than the code that it makes ever saves.
  "--max-inlined-bytecode-size-cumulative=200",
];

/** Where a run has other cores, V8 compiles on one that still waits for its first batch. `program` calls `serve`. */
export function loweringWorker(
  hasOneCore = false,
  program = new URL("lowering-worker.js", import.meta.url),
): LoweringWorker {
  return new WorkerProcess(program, hasOneCore ? [ON_ONE_CORE, ...FOR_LOWERING] : FOR_LOWERING, []);
}

export function llvmWorker({ libLlvm, lld }: Toolchain): LlvmWorker {
  return new WorkerProcess(new URL("llvm-worker.js", import.meta.url), [ON_ONE_CORE], [libLlvm, lld]);
}
