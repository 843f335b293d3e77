import type { Instruction } from "../../ptx-frontend/index.js";

/**
 * Whether a barrier is for some of the block's threads, as `bar.sync 1, 64` is. A count of zero is like none. An H200
 * faults if warps arrive with a count and without, so those two never pair.
 */
export function hasCount({ sources: [, count] }: Instruction): boolean {
  return count?.kind === "integer" ? count.value !== 0n : count?.kind !== "sink";
}
