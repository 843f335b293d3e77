// Reads a vendor's C headers with the C compiler: its preprocessor gives the declarations, and a program the constants.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ROOT } from "../setup/commands.js";
import { cCompiler } from "../setup/tools.js";

export interface Headers {
  readonly includeDirectories: readonly string[];
  /** By name, the text of files that stand in for headers which we lack. They are found first. */
  readonly standIns: Readonly<Record<string, string>>;
}

export interface Enumeration {
  readonly type: string;
  readonly members: readonly string[];
}

/** By each enumeration's type, its members' values, in the order of their declaration. */
export type Constants = Readonly<Record<string, Readonly<Record<string, number>>>>;

/** Runs the C compiler in the checkout, and gives its output. */
export function cc(flags: readonly string[], input = ""): string {
  const [program = "", ...own] = cCompiler();
  return execFileSync(program, [...own, ...flags], { cwd: ROOT, input, encoding: "utf8", maxBuffer: Infinity });
}

/** Lends `use` the compiler's flags for including the headers, and a scratch folder. */
export function withHeaders<T>(headers: Headers, use: (flags: string[], folder: string) => T): T {
  const folder = mkdtempSync(join(tmpdir(), "headers-"));
  try {
    for (const [name, text] of Object.entries(headers.standIns)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    return use(["-w", ...[folder, ...headers.includeDirectories].map((each) => `-I${each}`)], folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const emptyFiles = (names: readonly string[]): Record<string, string> =>
  Object.fromEntries(names.map((name) => [name, ""]));

export function preprocess(headers: Headers, source: string, more: readonly string[]): string {
  return withHeaders(headers, (flags) => cc([...flags, ...more, "-E", "-P", "-xc", "-"], source));
}

/** Replaces the body of each struct, union, enumeration and function by "@". */
export function withoutBodies(text: string): string {
  let flat = text;
  while (flat.includes("{")) flat = flat.replace(/\{[^{}]*\}/g, "@");
  return flat;
}

/** The declarations in a prototype's parentheses. */
export const splitParameters = (text: string): string[] =>
  ["", "void"].includes(text.trim()) ? [] : text.split(",").map((each) => each.trim());

/** A type without `const` and `*`. */
export const baseType = (type: string): string => type.replace(/\bconst\b|\*/g, "").trim();

/** `text` is preprocessed, and all on one line. */
export function readEnumerations(text: string): Enumeration[] {
  return [...text.matchAll(/typedef enum ?\w* ?\{([^{}]*)\} ?(\w+) ?;/g)].map(([, members = "", type = ""]) => ({
    type,
    members: members.split(",").flatMap((member) => /\w+/.exec(member)?.[0] ?? []),
  }));
}

/** A member's value may be any constant expression, so a compiled program prints them. */
export function evaluateConstants(headers: Headers, header: string, enumerations: readonly Enumeration[]): Constants {
  const prints = enumerations.flatMap(({ members }) => members.map((name) => `printf("%d\\n", (int)${name});`));
  const source = `#include <stdio.h>\n#include <${header}>\nint main(void) { ${prints.join("\n")} }`;
  const values = withHeaders(headers, (flags, folder) => {
    const program = join(folder, "constants");
    cc([...flags, "-o", program, "-xc", "-"], source);
    return execFileSync(program, { encoding: "utf8" }).split("\n");
  });
  let next = 0;
  return Object.fromEntries(
    enumerations.map(({ type, members }) => [
      type,
      Object.fromEntries(members.map((name) => [name, Number(values[next++])])),
    ]),
  );
}

/** An order that does not depend on the locale. */
export const compareNames = (a: string, b: string): number => Number(a > b) - Number(a < b);
