// A file's name on Linux is any bytes. Those of a name that is not UTF-8 are kept as lone surrogates, as in Python.
import { isUtf8 } from "node:buffer";
import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { IS_WINDOWS } from "./platform.js";

const ESCAPE_BASE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function decodeName(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  // Each part of a path is judged alone, so that a directory has one name whatever lies in it.
  const slash = bytes.indexOf("/");
  if (slash >= 0) return `${decodeName(bytes.subarray(0, slash))}/${decodeName(bytes.subarray(slash + 1))}`;
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE_BASE + byte)));
}

/** As `node:fs` needs it. */
export function systemPath(path: string): string | Buffer {
  if (IS_WINDOWS || !ESCAPED_BYTE.test(path)) return path;
  const encode = (piece: string, at: number): Buffer =>
    at % 2 === 0 ? Buffer.from(piece) : Buffer.of(piece.charCodeAt(0) - ESCAPE_BASE);
  return Buffer.concat(path.split(ESCAPED_BYTE).map(encode));
}

/**
 * Falls back on the absolute path where there is no real one: for the nameless file that the shim passes through /proc,
 * and on some of Windows's file systems.
 */
export function realPath(path: string): string {
  try {
    return decodeName(realpathSync.native(systemPath(path), "buffer"));
  } catch (error) {
    if (existsSync(systemPath(path))) return resolve(path);
    throw error;
  }
}
