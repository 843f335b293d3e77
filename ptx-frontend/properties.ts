// What analyses may assume of an instruction. A form that declares nothing gets the worst of each.

export interface Properties {
  /**
   * `lanewise`: threads with the same operands, reading the same memory, get the same results, as from `add` or `ld`.
   * `common`: all the threads that take part get one result, as from `vote`. `perLane`: nothing is known.
   */
  readonly result: "lanewise" | "common" | "perLane";
  /**
   * Which lanes of its warp a thread waits for.
   * `masked`: those that its last operand names, which may be at another instruction of its kind, as for `shfl.sync`.
   * `warp`: the same for all of them, as for `barrier.sync`.
   * `aligned`: all of them, and the program promises that they run this very instruction together, as for `mma`.
   * `implicit`: none, but it works on those that are there, as `shfl` did before sm_70.
   */
  readonly convergence: "none" | "masked" | "warp" | "aligned" | "implicit";
  /** Whether it also waits for the other warps of its block. */
  readonly isBarrier: boolean;
  /** `coherently`: it may see what another thread has just written, so a loop can poll with it. */
  readonly reads: "nothing" | "constants" | "weakly" | "coherently";
  /** Whether it changes memory that another thread can read. */
  readonly writesMemory: boolean;
  /** Whether a weak load after it may see what another thread has just written. */
  readonly isFence: boolean;
  /** Whether its one result is its first source. */
  readonly isCopy: boolean;
}

export const UNKNOWN: Properties = {
  result: "perLane",
  convergence: "implicit",
  isBarrier: false,
  reads: "coherently",
  writesMemory: true,
  isFence: true,
  isCopy: false,
};

export const PURE: Properties = {
  result: "lanewise",
  convergence: "none",
  isBarrier: false,
  reads: "nothing",
  writesMemory: false,
  isFence: false,
  isCopy: false,
};
