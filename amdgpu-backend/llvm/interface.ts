// What LLVM and the linker tell the later stages. All of it is plain data; docs/store-format.md says how the shim uses it.
import type { KernelFailure, LoweredKernel } from "../interface.js";

/** `section` is an index into the object's `sections`. */
export interface Place {
  readonly section: number;
  readonly offset: number;
}

export interface Relocation {
  readonly type: "rel64" | "rel32-lo" | "rel32-hi";
  readonly at: Place;
  /** Absent for the environment, which the linker defines. */
  readonly to?: Place;
  readonly addend: number;
}

/** The object that LLVM makes of one kernel. */
export interface Relocatable {
  /** `e_flags`, which name the target. */
  readonly flags: number;
  readonly sections: readonly { readonly isCode: boolean; readonly bytes: Uint8Array }[];
  readonly symbols: readonly (Place & { readonly name: string; readonly size: number; readonly isGlobal: boolean })[];
  readonly relocations: readonly Relocation[];
  readonly metadata: Buffer;
}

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

/** Each kernel that was asked for is in `kernels` or in `failures`. */
export interface BatchContents {
  readonly kernels: readonly LoweredKernel[];
  readonly failures: readonly KernelFailure[];
}

/** A batch for one target. */
export interface CompiledBatch extends BatchContents, Partial<Patches> {
  /** Absent if every kernel failed. */
  readonly object?: Uint8Array;
  /** The hash of the IR that the object was made from. */
  readonly irSha256?: string;
  readonly kernels: readonly CompiledKernel[];
}
