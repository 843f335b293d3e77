// What the library returns and --json prints. docs/report.schema.json describes the same, and both only ever grow.

export const SCHEMA_VERSION = 1;

export interface ScanTotals {
  /** Files that hold device code. */
  readonly files: number;
  readonly fatbins: number;
  readonly fatbinsWithoutPtx: number;
  /** A module that occurs twice counts twice, here and in every count of kernels. */
  readonly modules: number;
  readonly kernels: number;
}

/** Each of these counts a kernel once for each target. */
export interface Totals extends ScanTotals {
  readonly compiled: number;
  readonly cached: number;
  readonly failed: number;
}

/** A fatbin, or PTX that lies outside any. */
export interface ImageReport {
  readonly kind: "fatbin" | "ptx" | "gzipped-ptx" | "zstd-ptx";
  /** From 1, in the order of the file. */
  readonly index: number;
  /** The archive member that holds it. */
  readonly member?: string;
  readonly entries: readonly { readonly kind: string; readonly target: string; readonly size: number }[];
  /** The key of the PTX that is compiled. Absent for a fatbin without PTX. */
  readonly module?: string;
  /** For relocatable code, the key that it and the rest of its device link are stored under. */
  readonly link?: string;
  /** For a fatbin without PTX, the kernels that it holds only as NVIDIA machine code. */
  readonly unavailableKernels?: readonly string[];
}

export interface FileReport {
  readonly path: string;
  readonly images: readonly ImageReport[];
}

export interface ModuleReport {
  readonly key: string;
  /** For a string whose bounds are not certain, the key that it is stored under. */
  readonly bodyKey?: string;
  /** As `sm_86`. */
  readonly target: string;
  /** Bytes of PTX. */
  readonly size: number;
  readonly kernels: readonly string[];
}

export interface LibraryReport {
  /** As the importing files spell it. */
  readonly name: string;
  readonly importedBy: readonly string[];
  /** Whether it was itself among the scanned files. */
  readonly scanned: boolean;
  /** For the driver, or a library that the shim replaces: the imported functions that are not implemented. */
  readonly missingFunctions?: readonly string[];
}

/** NVIDIA's copy of a library that the shim replaces. */
export interface ReplacedFile {
  readonly path: string;
  /** The library's name, as `zluda --without` takes it. */
  readonly library: string;
  readonly skipped: boolean;
}

/** Something that went wrong, and as much of its position as is known. */
export interface Problem {
  readonly code: string;
  readonly message: string;
  readonly remedy?: string;
  readonly file: string;
  readonly member?: string;
  /** The `index` of the image. */
  readonly fatbin?: number;
  /** From 1, in the module's PTX. */
  readonly line?: number;
  readonly column?: number;
}

/** A problem of one kernel on one target. */
export interface Warning extends Problem {
  readonly module: string;
  readonly kernel: string;
  readonly target: string;
}

export interface Failure extends Warning {
  /** Whether the list of accepted failures names it. */
  readonly accepted: boolean;
}

/** The last four are kernels that a check did not find ready, or that the time budget did not reach. */
export type KernelStatus = "compiled" | "cached" | "failed" | "missing" | "stale" | "damaged" | "untrusted";

export interface KernelReport {
  readonly module: string;
  readonly name: string;
  readonly target: string;
  readonly store: string;
  readonly status: KernelStatus;
  /** How many images hold its module, and so how often the totals count it. */
  readonly occurrences: number;
  readonly vgprs?: number;
  readonly sgprs?: number;
  /** Bytes for each block. */
  readonly lds?: number;
  /** Bytes for each thread. */
  readonly scratch?: number;
  readonly dynamicStack?: boolean;
}

export interface ScanReport {
  readonly schemaVersion: typeof SCHEMA_VERSION;
  /** Whether the command would exit with status 0. */
  readonly ok: boolean;
  readonly totals: ScanTotals;
  readonly files: readonly FileReport[];
  /** Each distinct module once. */
  readonly modules: readonly ModuleReport[];
  readonly libraries: readonly LibraryReport[];
  readonly replaced: readonly ReplacedFile[];
  /** The files that compile kernels as they run, with NVRTC. No scan finds those kernels. */
  readonly nvrtcUsers: readonly string[];
  /** Faults of a file or a whole module. */
  readonly problems: readonly Problem[];
}

export interface Report extends ScanReport {
  readonly totals: Totals;
  readonly compiler: string;
  readonly targets: readonly string[];
  readonly stores: readonly string[];
  readonly shard?: Shard;
  /** If present, `kernels`, `failures` and the last three totals cover only the kernels that these name. */
  readonly profiles?: readonly string[];
  /** If true, they cover only those and the kernels that the user's programs have used. */
  readonly used?: boolean;
  /** False if the time budget ran out. */
  readonly finished: boolean;
  readonly kernels: readonly KernelReport[];
  /** How many variants of those kernels are not stored, and so left to run time. None under `allVariants`. */
  readonly variantsLeft: number;
  readonly failures: readonly Failure[];
  /** Always empty: a kernel that cannot be compiled correctly is among the failures. */
  readonly warnings: readonly Warning[];
}

export interface Shard {
  /** From 1. */
  readonly index: number;
  readonly count: number;
}
