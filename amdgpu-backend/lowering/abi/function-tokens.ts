// A function's address is a token made from its name, and an indirect call is a switch over direct ones. So a pointer
// means the same in every code object, and LLVM counts the registers and stack of every possible callee.
import type { PtxFunction } from "../../../ptx-frontend/index.js";
import { sha256 } from "../../../support/sha256.js";

/** Aligned and never null, as C++ expects: a pointer to a member function keeps a flag in the low bit. */
export function functionToken(fn: PtxFunction): bigint {
  return (Buffer.from(sha256(fn.name), "hex").readBigUInt64LE() & ~0xfn) | (1n << 62n);
}
