// The list of failures that should not break a build. A line is a kernel's name, in which * matches anything, and
// then any error codes and targets to which the line is limited.
import { UsageError } from "../support/errors.js";
import { readLines } from "../support/text.js";
import { namedTarget } from "./gpus.js";

/** One line of the list. */
export interface Acceptance {
  /** Where the line is, as `FILE:LINE`. */
  readonly position: string;
  /** The name, split at each `*`. */
  readonly pieces: readonly string[];
  readonly codes: readonly string[];
  readonly targets: readonly string[];
}

export function readAcceptances(path: string): Acceptance[] {
  return readLines(path, "the accepted failures").flatMap((line, index) => {
    const [kernel, ...limits] = line.replace(/#.*/, "").trim().split(/\s+/);
    if (!kernel) return [];
    const position = `${path}:${index + 1}`;
    const codes = limits.filter((word) => !/^gfx/i.test(word));
    if (!/^[\w$%*.]+$/.test(kernel) || !codes.every((code) => /^[a-z0-9]+(-[a-z0-9]+)+$/.test(code))) {
      throw new UsageError(`${position}: expected a kernel's name as in the PTX, then any error codes and targets`);
    }
    const targets = limits.filter((word) => !codes.includes(word)).map((word) => namedTarget(word).name);
    return { position, pieces: kernel.split("*"), codes, targets };
  });
}

export function accepts(
  { pieces, codes, targets }: Acceptance,
  failure: { readonly kernel: string; readonly code: string; readonly target: string },
): boolean {
  const allows = (limits: readonly string[], value: string): boolean => limits.length === 0 || limits.includes(value);
  // A kernel's name stands for its variants too.
  const names = [failure.kernel, failure.kernel.replace(/\..*/, "")];
  return allows(codes, failure.code) && allows(targets, failure.target) && names.some((name) => matches(pieces, name));
}

/** Glob matching without backtracking: each piece is taken at its first occurrence after the one before. */
function matches([first = "", ...rest]: readonly string[], name: string): boolean {
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let at = first.length;
  for (const piece of rest) {
    at = name.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return name.slice(at).endsWith(last);
}
