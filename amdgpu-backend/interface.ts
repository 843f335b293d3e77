// What lowering tells the later stages. All of it is plain data; docs/store-format.md says how the shim uses it.
import type { Diagnostic } from "../support/diagnostic.js";

export type SegmentName = "device" | "managed";
export type Extent = readonly [x: number, y: number, z: number];

export interface DataSegment {
  readonly name: SegmentName;
  readonly size: number;
  readonly align: number;
  /** The initial bytes, less trailing zeros. */
  readonly data: Uint8Array;
}

export interface PlacedVariable {
  readonly name: string;
  readonly kind: "global" | "const" | "texref" | "samplerref" | "surfref";
  readonly segment: SegmentName;
  readonly offset: number;
  readonly size: number;
}

/** Bytes `from` to `from + bytes` of the address `to + addend`, written at `offset` in `segment` on loading. */
export interface Pointer {
  readonly segment: SegmentName;
  readonly offset: number;
  readonly to: SegmentName;
  readonly addend: number;
  readonly from: number;
  readonly bytes: number;
}

export interface KernelSignature {
  readonly name: string;
  readonly params: readonly { readonly offset: number; readonly size: number }[];
  /** An estimate of the work: about its bytes of PTX. */
  readonly weight: number;
  /** If some parameters are hidden, and so not in `params`, all of them. */
  readonly allParams?: KernelSignature["params"];
  readonly maxntid?: Extent;
  readonly reqntid?: Extent;
  /** No less than its static shared bytes. Absent if its text does not tell. */
  readonly sharedBound?: number;
  /** A check of its text has found what is almost surely a fault. */
  readonly isFaulty?: boolean;
  /** If device code may launch it, its address there, in decimal. */
  readonly token?: string;
}

/** A module as its users see it, the same for every target. */
export interface ModuleDescription {
  readonly ptxVersion: string;
  readonly ptxTarget: number;
  readonly segments: readonly DataSegment[];
  readonly variables: readonly PlacedVariable[];
  readonly pointers: readonly Pointer[];
  readonly kernels: readonly KernelSignature[];
}

export interface LoweredKernel {
  readonly name: string;
  /** Static shared bytes that the PTX declares. */
  readonly shared: number;
  readonly maxThreads: number;
  /** Where among the arguments the launch information goes, if the kernel reads it. */
  readonly launchInfo?: number;
  /** The offsets of the arguments whose windows of device memory come just before that. */
  readonly windows?: readonly number[];
  /** If it has an aligned build, what the block's width must be a multiple of for that. */
  readonly alignedWidth?: number;
  /** A block with more threads than this needs its general build. */
  readonly assumedThreads?: number;
  /** Whether some blocks need its general build. */
  readonly assumesOneRow?: boolean;
  /** Whether a block of several rows needs that unless its width is a multiple of 32. */
  readonly assumesAlignedRows?: boolean;
  /** Whether a block needs that unless its threads are a multiple of 64. */
  readonly assumesFullWaves?: boolean;
  /** Whether each warp takes a wave of 64, so that a block must be launched twice as high. */
  readonly hasHalfWaves?: boolean;
  /** Whether it cannot reach dynamic shared memory, and so needs no LDS overflow build. */
  readonly hasFixedShared?: boolean;
  /** Whether it uses the queue of launches from the device. */
  readonly isParent?: boolean;
  /** Whether it looks up textures, and so may read all 192 bytes of their descriptors. */
  readonly readsTextures?: boolean;
}

export interface KernelFailure {
  readonly kernel: string;
  readonly diagnostic: Diagnostic;
}

/** A kernel as an LLVM module of its own, in which it is called `KERNEL_SYMBOL`. */
export interface KernelModule {
  readonly kernel: LoweredKernel;
  /** Its text, as bytes, which pass between processes without entering V8's heap. */
  readonly ir: Buffer;
  /** The slots of the environment that it reads. */
  readonly environment: readonly number[];
}

/** For one target. Each kernel that was asked for is in `modules` or in `failures`. */
export interface LoweredBatch {
  readonly modules: readonly KernelModule[];
  readonly failures: readonly KernelFailure[];
}

/** Stands for a kernel's name until it is linked, so that kernels which differ only in name have the same IR. */
export const KERNEL_SYMBOL = "zluda.kernel";

/** Ends the name of a kernel's second build, for more shared memory than the GPU has. No PTX name has a dot. */
export const LDS_OVERFLOW_SUFFIX = ".spilled";

/** Ends the name of a build for blocks of any size and shape, where the one without it assumes something of those. */
export const GENERAL_SUFFIX = ".general";

/** The builds that are compiled only for a launch that needs them, each by its suffix, and the usual one. */
export const VARIANTS = ["", LDS_OVERFLOW_SUFFIX, GENERAL_SUFFIX, `${LDS_OVERFLOW_SUFFIX}${GENERAL_SUFFIX}`] as const;
export type Variant = (typeof VARIANTS)[number];

/**
 * Ends the name of a faster build beside another in its code object, which needs each warp to lie in one row of the
 * block.
 */
export const ALIGNED_SUFFIX = ".aligned";

/** The read-only symbol that the linker defines and the shim patches. An object whose code needs no environment lacks it. */
export const ENVIRONMENT_SYMBOL = "zluda.environment";
