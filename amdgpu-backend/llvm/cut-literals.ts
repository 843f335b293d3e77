// Finds the traces of a miscompile. LLVM 22's peephole pass may move a 64-bit literal with `s_mov_b64`, which encodes just
// its lower word. That happens to doubles whose lower word is zero, such as 3.0, and to small negative integers.
import type { Target } from "../targets.js";

/** `s_mov_b64` from a literal: the SOP1 format with no opcode, and the bits that are not its destination. */
const [MOVE_OF_LITERAL, FIXED_BITS] = [0xbe8000ff, 0xff80ffff];

/** As signed words. Data may look like such a move too, though hardly ever. */
function movedLiterals(object: Uint8Array, { rdna }: Target): number[] {
  const words = new Int32Array(new Uint8Array(object).buffer, 0, object.length >> 2);
  const move = MOVE_OF_LITERAL | ((rdna === 1 || rdna === 2 ? 4 : 1) << 8);
  const literals: number[] = [];
  for (let index = 1; index < words.length; index++)
    if (((words[index - 1] ?? 0) & FIXED_BITS) === move) literals.push(words[index] ?? 0);
  return literals;
}

/** A negative word may also be all of an unsigned literal. */
export function mayHaveCutLiteral(object: Uint8Array, target: Target): boolean {
  return movedLiterals(object, target).some((literal) => literal <= 0);
}

/** A true zero would be an inline constant. */
export function hasCutLiteral(object: Uint8Array, target: Target): boolean {
  return movedLiterals(object, target).includes(0);
}
