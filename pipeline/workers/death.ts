// How a worker process ended, and the diagnostic that its kernels are stored with.
import { type Diagnostic, REPORT_IT } from "../../support/diagnostic.js";

export interface Death {
  readonly kind: "death";
  /** A signal's name, or `status N`. */
  readonly cause: string;
  readonly stderr: string;
  readonly timedOut: boolean;
}

/** Signals that a user or the out-of-memory killer sends, and that no fault in the compiler raises. */
const EXTERNAL_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"];

export function wasKilledFromOutside({ timedOut, cause }: Death): boolean {
  return !timedOut && EXTERNAL_SIGNALS.includes(cause);
}

export function explainDeath(death: Death): Diagnostic {
  if (death.timedOut) {
    return { code: "compiler-timeout", message: "compiling took too long", remedy: "allow more with --timeout" };
  }
  if (wasKilledFromOutside(death)) {
    const remedy = "if memory ran out, run again with fewer --jobs";
    return { code: "compiler-crash", message: `the compiler was killed by ${death.cause}`, remedy };
  }
  // Addresses differ from run to run, and the message is stored.
  const said = /^(?:LLVM|FATAL) ERROR: (.*)/m.exec(death.stderr)?.[1]?.replace(/0x[0-9a-f]{6,}/g, "_");
  const message = `the compiler ended with ${death.cause}${said ? `: ${said.slice(0, 300)}` : ""}`;
  return { code: "compiler-crash", message, remedy: REPORT_IT };
}
