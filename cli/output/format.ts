// Helpers for what the command prints.
import { groupBy } from "../../support/collections.js";

const SHORT_NAME = 100;

/** Shows as `\u{...}` whatever could move the cursor, start a line or reorder text. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (c) => `\\u{${(c.codePointAt(0) ?? 0).toString(16)}}`);
}

/** Lines for a terminal. Every line that the command prints goes through here. */
export function formatLines(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}

/** Escapes all but ASCII, so that text from a file can do nothing to a terminal. */
export function formatJson(value: unknown): string {
  const escape = (c: string): string => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, undefined, 2).replace(/[\u007f-\uffff]/g, escape)}\n`;
}

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[], shown = 3): string {
  const first = names
    .slice(0, shown)
    .map((name) => (name.length > SHORT_NAME ? `${name.slice(0, SHORT_NAME)}...` : name));
  return first.join(", ") + (names.length > shown ? ` and ${names.length - shown} more` : "");
}

/** Groups the items with equal keys, the largest group first. */
export function groupsOf<T>(items: readonly T[], keyOf: (item: T) => string): [T, ...T[]][] {
  return [...groupBy(items, keyOf).values()].sort((a, b) => b.length - a.length);
}
