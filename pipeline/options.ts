// What the library's functions accept.
import type { Shard } from "./report.js";

export type ProgressEvent =
  | {
      /** Counts files, then modules, then kernels once for each target. */
      readonly type: "scan" | "read" | "compile";
      readonly done: number;
      readonly total: number;
      /** From 0 to 1, by the estimated work. */
      readonly fraction: number;
    }
  /** Something that was decided for the caller, such as the target or the store. */
  | { readonly type: "note"; readonly message: string };

export interface ScanOptions {
  /** If this is not set either way, a link that leads out to device code is a problem. */
  readonly followLinks?: boolean;
  /** Leave out NVIDIA's copies of the libraries that the shim replaces. */
  readonly skipReplaced?: boolean;
  /** Rejects the promise with its reason. What is stored by then is kept. */
  readonly signal?: AbortSignal;
  readonly onProgress?: (event: ProgressEvent) => void;
}

export interface StoreOptions extends ScanOptions {
  /** The store. By default, `.zluda` in each scanned directory. */
  readonly out?: string;
  /** Use the user's cache as the store. */
  readonly cache?: boolean;
  /** Link all the PTX that is found into one program, as `cuLinkComplete` would. */
  readonly link?: boolean;
  /** Fail a module that is new to the store as a whole if any function in it is invalid, as NVIDIA's driver does. */
  readonly strict?: boolean;
}

export interface CheckOptions extends StoreOptions {
  /** As `gfx1100`. By default, those of the installed GPUs, or else gfx1100. */
  readonly targets?: readonly string[];
  /** Take the target of this installed GPU, counting from 0. */
  readonly device?: number;
  readonly shard?: Shard;
  /** Files written by `zluda --record`. Only the kernels that they name are compiled or checked. */
  readonly profiles?: readonly string[];
  /** The same for the kernels that this user's programs have used since their first miss. */
  readonly used?: boolean;
  /**
   * Also every variant of a kernel that a launch may ask for. It is the default where no compiler will be at hand: if
   * the files include a copy of the shim, or `ZLUDA_JIT` is 0.
   */
  readonly allVariants?: boolean;
  /** A file that lists the failures which do not count against `ok`. */
  readonly acceptFailures?: string;
}

export interface PrecompileOptions extends CheckOptions {
  /** How many worker processes may be busy at once. By default, as many as the cores and the memory allow. */
  readonly jobs?: number;
  /** Seconds for the whole run, after which it resolves with `finished: false`. */
  readonly timeBudget?: number;
  /** Seconds for lowering a batch of kernels, or for compiling one of them, for one target. */
  readonly timeout?: number;
  /** A directory for each kernel's LLVM IR. Cached kernels are compiled again. */
  readonly emitLlvm?: string;
}
