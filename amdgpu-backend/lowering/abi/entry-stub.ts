// Under HIP for Windows, a kernel's scalar loads have been seen to return what was in memory before its launch (by the
// ZLUDA project, on hardware). So each kernel has a second entry, just before its own, that invalidates the scalar
// cache. The shim chooses it there. Elsewhere it would only make every wave empty a cache that its neighbours are
// using.
import type { Target } from "../../targets.js";

/** An entry must be aligned to this. */
const STUB_BYTES = 256;

/** By RDNA generation: s_dcache_inv, which has two words, the wait for it, and s_branch without its distance. */
const ENCODINGS = [
  [0xc0800000, 0, 0xbf8cc07f, 0xbf820000],
  [0xf4800000, 0, 0xbf8cc07f, 0xbf820000],
  [0xf4800000, 0, 0xbf8cc07f, 0xbf820000],
  [0xf4840000, 0, 0xbf89fc07, 0xbfa00000],
  [0xf4042000, 0, 0xbfc70000, 0xbfa00000],
] as const;

/** LLVM's prefix data, for the end of a kernel's header. */
export function entryStub({ rdna }: Target): string {
  const [invalidate, operands, wait, branch] = ENCODINGS[rdna];
  const rest = STUB_BYTES / 4 - 4;
  const code = [invalidate, operands, wait, branch + rest].map((word) => `i32 ${word}`).join(", ");
  return `prefix {[4 x i32], [${rest} x i32]} {[4 x i32] [${code}], [${rest} x i32] zeroinitializer}`;
}
