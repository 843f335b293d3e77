import { getSystemErrorMap } from "node:util";
import type { InputProblem, InputProblemCode } from "./interface.js";

export type InputLocation = Pick<InputProblem, "file" | "member" | "fatbin">;

/** A fault in the input, thrown by readers that do not know which file they are reading. */
export class BadInput extends Error {
  constructor(
    readonly code: InputProblemCode,
    message: string,
    readonly remedy: string,
  ) {
    super(message);
  }
}

/** A fault in the input, with its location. */
export class InputError extends Error {
  constructor(readonly problem: InputProblem) {
    super(problem.message);
  }
}

const FRESH_COPY = "download, install or build the file again";

export function damagedFile(message: string): BadInput {
  return new BadInput("damaged-file", message, FRESH_COPY);
}

export function damagedFatbin(message: string): BadInput {
  return new BadInput("damaged-fatbin", message, FRESH_COPY);
}

/** Gives what `read` does, or the `BadInput` that it throws. A failure to read the file at all is still thrown. */
export function orFault<T>(read: () => T): T | BadInput {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadInput && error.code !== "unreadable-file") return error;
    throw error;
  }
}

const REMEDIES: Readonly<Record<string, string>> = {
  EACCES: "run as a user who may read it",
  EPERM: "run as a user who may read it",
  EBUSY: "close the program that has locked it, or let it finish, and run again",
};

/** Any error that is neither the input's fault nor the system's is a bug of ours, and is thrown again. */
export function toProblem(error: unknown, location: InputLocation): InputProblem {
  if (error instanceof BadInput) return { code: error.code, ...location, message: error.message, remedy: error.remedy };
  if (!isSystemError(error)) throw error;
  const reason = getSystemErrorMap().get(error.errno)?.[1] ?? error.code;
  return {
    code: "unreadable-file",
    ...location,
    message: `cannot be read: ${reason}`,
    remedy: REMEDIES[error.code] ?? "check the path and the disk, and run again",
  };
}

export function isSystemError(error: unknown): error is Error & { errno: number; code: string } {
  return error instanceof Error && "syscall" in error && "errno" in error;
}
