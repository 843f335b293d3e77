// One C table for several releases. Each row is wrapped in a macro that names the releases that have it, such as
// V12_13(ROW), and that macro keeps or drops the row according to the RELEASE being compiled.
import type { Library } from "../../../pipeline/libraries.js";

export interface Row {
  readonly name: string;
  readonly text: string;
}

export interface VersionedRow extends Row {
  readonly majors: number[];
}

/** Keeps each release's rows in their own order, which decides the name for a value that has several. */
export function mergeRows<T extends Library>(releases: readonly T[], rowsOf: (release: T) => Row[]): VersionedRow[] {
  const merged: VersionedRow[] = [];
  for (const release of releases) {
    const major = Number.parseInt(release.version);
    let next = 0;
    for (const row of rowsOf(release)) {
      const found = merged.findIndex(({ text }, index) => index >= next && text === row.text);
      if (found >= 0) next = found;
      else merged.splice(next, 0, { ...row, majors: [] });
      merged[next++]?.majors.push(major);
    }
  }
  return merged;
}

const macroFor = ({ majors }: VersionedRow): string => `V${majors.join("_")}`;

export const versionedLines = (rows: readonly VersionedRow[]): string[] =>
  rows.map((row) => `${macroFor(row)}(${row.text})`);

/** The definitions of the macros that the rows use. */
export function versionMacros(rows: readonly VersionedRow[]): string[] {
  return [...new Map(rows.map((row) => [macroFor(row), row.majors]))].flatMap(([macro, majors]) => [
    `#if ${majors.map((major) => `RELEASE == ${major}`).join(" || ")}`,
    `#define ${macro}(...) __VA_ARGS__`,
    "#else",
    `#define ${macro}(...)`,
    "#endif",
  ]);
}
