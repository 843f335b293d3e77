// What LLVM and lld tell the later stages. All of it is plain data; docs/store-format.md says how the shim uses it.
import type { KernelFailure, LoweredBatch, LoweredKernel } from "../interface.js";

/** A lowered batch with its IR as bytes, which pass between processes without entering V8's heap. */
export type EncodedBatch = Omit<LoweredBatch, "ir"> & { readonly ir: Uint8Array };

/** What a kernel needs of the GPU, as its code object's metadata states it. */
export interface Resources {
  readonly vgprs: number;
  readonly sgprs: number;
  /** Bytes for each block. */
  readonly lds: number;
  /** Bytes for each thread. */
  readonly scratch: number;
  readonly dynamicStack: boolean;
}

export interface FileRange {
  readonly offset: number;
  readonly size: number;
}

/** Where the shim patches a code object before it loads it. */
export interface Patches {
  readonly environment?: FileRange;
  /** The file offsets of the kernels' descriptors. */
  readonly descriptors: readonly number[];
}

export type CompiledKernel = LoweredKernel & Resources;

/** A batch for one target. Each kernel that was asked for is in `kernels` or in `failures`. */
export interface CompiledBatch extends Partial<Patches> {
  /** Absent if every kernel failed. */
  readonly object?: Uint8Array;
  /** The hash of the IR that the object was made from. */
  readonly irSha256?: string;
  readonly kernels: readonly CompiledKernel[];
  readonly failures: readonly KernelFailure[];
}
