import type { CallGraph } from "../../analysis/call-graph.js";

/**
 * Whether the kernel has code for a GPU before sm_70. Those run a warp in lockstep, so such code cannot rely on its lanes
 * waiting for each other.
 */
export function assumesLockstep({ bodies }: CallGraph): boolean {
  return [...bodies.keys()].some(({ module }) => module.target < 70);
}
