// What an image holds. All of it is plain data, so it can cross processes.

export interface EntryDescription {
  readonly kind: "ptx" | "cubin" | "lto-ir" | "unknown";
  /** As `sm_86`, `sm_90a` or `sm_100f`. */
  readonly target: string;
  readonly compression: "none" | "lz4" | "zstd" | "gzip" | "unknown";
  /** Bytes once unpacked. */
  readonly size: number;
}

/** The PTX that we compile for an image. */
export interface ModuleSource {
  /** Its name in the store. */
  readonly key: string;
  /** For a string with unsure bounds, the name that it has instead, which does not depend on them. */
  readonly bodyKey?: string;
  readonly target: string;
  /** Bytes once unpacked, as an estimate of the work. */
  readonly size: number;
  /** What the build asked of `ptxas`, such as `--compile-only` for relocatable code; often empty. */
  readonly options: string;
}

export interface ImageDescription {
  /** Absent for a fatbin without PTX. */
  readonly module?: ModuleSource;
  /** In the fatbin's order. PTX outside a fatbin is a single entry. */
  readonly entries: readonly EntryDescription[];
}

export interface PtxEntry {
  readonly target: string;
  /** The text as shipped, up to its NUL. */
  readonly text: Buffer;
}
