// Turns bytes from a user's files into text. This is the only place that knows of encodings.
import { readFileSync } from "node:fs";
import { UsageError } from "./errors.js";

/** By byte-order mark. PowerShell's `>` saves UTF-16 with one. */
const MARKED_ENCODINGS: Readonly<Record<string, string>> = { fffe: "utf-16le", feff: "utf-16be" };
/** TextDecoder fails on 256 MiB of UTF-16 at once. */
const CHUNK_BYTES = 1 << 26;

function encodingOf(bytes: Buffer): string {
  return MARKED_ENCODINGS[bytes.toString("hex", 0, 2)] ?? "utf-8";
}

/** A byte-order mark decides the encoding, and is dropped. Without one, it is UTF-8. */
export function decodeText(bytes: Buffer): string {
  const decoder = new TextDecoder(encodingOf(bytes));
  let text = "";
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    text += decoder.decode(bytes.subarray(at, at + CHUNK_BYTES), { stream: true });
  }
  return text;
}

/** UTF-8 is passed on as it is, invalid bytes included, since the shim hashes those very bytes for a module's key. */
export function toUtf8(bytes: Buffer): Buffer {
  return encodingOf(bytes) === "utf-8" ? bytes : Buffer.from(decodeText(bytes));
}

/** In a text with no LF at all, lines end in CR alone. Elsewhere a CR is only white space. */
export function withLineFeeds(text: string): string {
  return text.includes("\n") ? text : text.replaceAll("\r", "\n");
}

/** The text from `offset` to the next NUL, or to the end. */
export function cString(bytes: Buffer, offset = 0): string {
  const end = bytes.indexOf(0, offset);
  return bytes.toString("utf8", offset, end < 0 ? bytes.length : end);
}

/** The lines of a file that the user named. Files may have been joined, so each line may end in its own way. */
export function readLines(path: string, what: string): string[] {
  try {
    return decodeText(readFileSync(path)).split(/\r\n?|\n/);
  } catch (error) {
    throw new UsageError(`cannot read ${what}: ${(error as Error).message}`);
  }
}
