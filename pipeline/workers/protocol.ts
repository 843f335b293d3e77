// The messages between the pool and its workers.
import type { CompiledBatch, EncodedBatch } from "../../amdgpu-backend/llvm/interface.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { Image, InputProblem } from "../../scanner/index.js";
import type { Diagnostic } from "../../support/diagnostic.js";

/** An image that holds PTX, and that PTX's key when the file was scanned. */
export interface PtxImage {
  readonly key: string;
  readonly image: Image;
}

/** Where a worker finds a module. */
export interface ModuleLocator {
  readonly key: string;
  /** If there are several, they are linked. */
  readonly inputs: readonly PtxImage[];
}

/** Answered with an `EncodedBatch` for each target. */
export interface LoweringRequest {
  readonly module: ModuleLocator;
  readonly kernels: readonly string[];
  readonly targets: readonly Target[];
}

/** Answered with a `CompiledBatch`. */
export interface LlvmRequest {
  readonly batch: EncodedBatch;
  readonly target: Target;
  /** Where to write the IR before LLVM sees it. */
  readonly irFile?: string;
  /** A code object made earlier from the same IR, which then need only be described. */
  readonly cachedObject?: Uint8Array;
}

/** A diagnostic in place of a batch means that it failed as a whole, and the kernel at fault is not known. */
export type Attempt = CompiledBatch | Diagnostic;

export type Reply<Answer> =
  | { readonly kind: "ready" }
  | { readonly kind: "answer"; readonly answer: Answer | Diagnostic }
  /** Carries an `InputError`. */
  | { readonly kind: "bad-input"; readonly problem: InputProblem }
  /** Carries a `BackendError`. */
  | { readonly kind: "broken"; readonly message: string };
