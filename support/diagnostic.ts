/** Why a module or a kernel cannot be compiled. Plain data: it crosses processes and is kept in the store. */
export interface Diagnostic {
  /** Stable, such as `syntax-error` or `unsupported-instruction`. */
  readonly code: string;
  /** Names the cause and not the kernel, so that equal causes can be grouped. */
  readonly message: string;
  readonly remedy?: string;
  /** From 0, which of a linked program's texts the position is in. */
  readonly part?: number;
  /** From 1, in the module's PTX text. */
  readonly line?: number;
  readonly column?: number;
}

export class PtxError extends Error {
  constructor(readonly diagnostic: Diagnostic) {
    super(diagnostic.message);
  }
}

export const REPORT_IT = "this is a fault in zluda_precompile: report it with the PTX, which --extract writes";

/** Whether a failure may be due to the machine's load or memory, so that the next run should try again. */
export function isTransient({ code }: Diagnostic): boolean {
  return code === "compiler-crash" || code === "compiler-timeout";
}

/** The diagnostic for anything that the compiler throws. Whatever is not a `PtxError` is a bug of ours. */
export function toDiagnostic(error: unknown): Diagnostic {
  if (error instanceof PtxError) return error.diagnostic;
  return { code: "internal-error", message: String(error), remedy: REPORT_IT };
}
