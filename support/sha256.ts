import { createHash } from "node:crypto";

/** In lower-case hexadecimal. A string is hashed as UTF-8. */
export function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}
