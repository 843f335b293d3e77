// What the pool and its workers say to each other.
import type { KernelFailure, LoweredBatch, LoweredKernel } from "../../amdgpu-backend/interface.js";
import type { Patches, Resources } from "../../amdgpu-backend/llvm/code-object.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { Image, Problem } from "../../scanner/index.js";
import type { Diagnostic } from "../../support/diagnostic.js";

/** Where a worker finds a module. A part's key tells whether the file still holds what was scanned. */
export interface ModuleLocator {
  readonly key: string;
  /** More than one are linked. */
  readonly parts: readonly { readonly key: string; readonly image: Image }[];
}

export interface LoweringRequest {
  readonly module: ModuleLocator;
  readonly kernels: readonly string[];
  readonly targets: readonly Target[];
}

/** Bytes pass through the main process without being copied to its heap. */
export type EncodedBatch = Omit<LoweredBatch, "ir"> & { readonly ir: Uint8Array };

export interface LlvmRequest {
  readonly batch: EncodedBatch;
  readonly target: Target;
  /** Where to write the IR before LLVM sees it. */
  readonly irFile?: string;
  /** The code object, if it need only be described. */
  readonly known?: Uint8Array;
}

export type CompiledKernel = LoweredKernel & Resources;

/** A batch for one target. Each kernel that was asked for is in `kernels` or in `failures`. */
export interface CompiledBatch extends Partial<Patches> {
  /** Absent if every kernel failed. */
  readonly object?: Uint8Array;
  /** Of the IR that the object was made from. */
  readonly irSha256?: string;
  readonly kernels: readonly CompiledKernel[];
  readonly failures: readonly KernelFailure[];
}

/** A diagnostic in place of a batch means that it failed as a whole, and the guilty kernel is not known. */
export type Attempt = CompiledBatch | Diagnostic;

export type Reply<Answer> =
  | { readonly kind: "ready" }
  | { readonly kind: "answer"; readonly answer: Answer | Diagnostic }
  | { readonly kind: "bad-input"; readonly problem: Problem }
  | { readonly kind: "broken"; readonly message: string };
