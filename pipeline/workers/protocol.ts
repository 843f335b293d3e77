// The messages between the pool and its workers.
import type { KernelFailure, KernelModule } from "../../amdgpu-backend/interface.js";
import type { Target } from "../../amdgpu-backend/targets.js";
import type { Image, InputProblem } from "../../scanner/index.js";
import type { Diagnostic } from "../../support/diagnostic.js";

/** An image that holds PTX, and that PTX's key when the file was scanned. */
export interface PtxImage {
  readonly key: string;
  readonly bodyKey?: string;
  readonly image: Image;
}

/** Where a worker finds a module. */
export interface ModuleLocator {
  readonly key: string;
  /** If there are several, they are linked. With none, a worker that no longer holds the module answers `NOT_HELD`. */
  readonly inputs: readonly PtxImage[];
}

export const NOT_HELD: Diagnostic = { code: "not-held", message: "" };

/**
 * How much of a module is read for its manifest: the outline; the bodies too if the module is small, to mark the faulty
 * kernels; or every body, where a fault fails the whole module.
 */
export type Scrutiny = "outline" | "small-bodies" | "strict";

/** Answered with the module's `ModuleFiles`. */
export interface DescribeRequest {
  readonly module: ModuleLocator;
  readonly scrutiny: Scrutiny;
  readonly compiler: string;
}

/** Answered with a `HashedBatch` for each target. */
export interface LoweringRequest {
  readonly module: ModuleLocator;
  readonly kernels: readonly string[];
  readonly targets: readonly Target[];
}

export interface HashedModule extends KernelModule {
  readonly irSha256: string;
}

export interface HashedBatch {
  readonly modules: readonly HashedModule[];
  readonly failures: readonly KernelFailure[];
}

/** Answered with a `Relocatable`. */
export interface LlvmRequest {
  readonly ir: Uint8Array;
  readonly target: Target;
  /** Where to write the IR before LLVM sees it, and the kernel's name for that. */
  readonly emit?: { readonly file: string; readonly kernel: string };
}

export type Reply<Answer> =
  | { readonly kind: "ready" }
  | { readonly kind: "answer"; readonly answer: Answer | Diagnostic }
  /** Carries an `InputError`. */
  | { readonly kind: "bad-input"; readonly problem: InputProblem }
  /** Carries a `BackendError`. */
  | { readonly kind: "broken"; readonly message: string };
