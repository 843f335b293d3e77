import { readFileSync } from "node:fs";
import { UsageError } from "./errors.js";

/** A file that the user named. PowerShell saves redirected output as UTF-16. The decoder drops a byte-order mark. */
export function readTextFile(path: string, what: string): string {
  try {
    const bytes = readFileSync(path);
    return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16le" : "utf-8").decode(bytes);
  } catch (error) {
    throw new UsageError(`cannot read ${what}: ${(error as Error).message}`);
  }
}
