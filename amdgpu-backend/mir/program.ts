import type { MirFunction } from "./function.js";

/** A kernel with all that it may call. It is what a pass takes and gives. */
export interface MirProgram {
  readonly kernel: MirFunction;
  /** A cheaper build of the kernel for blocks whose width is a multiple of 32, if there is one. */
  readonly aligned?: MirFunction;
  readonly callees: readonly MirFunction[];
  /** Whether the hardware runs it in the mode that flushes f32 subnormals to zero. */
  readonly flushesSubnormals: boolean;
  /** Whether it may leave some blocks to a general build. */
  readonly mayAssume: boolean;
  /** Whether it does: it takes the upper bits of `%tid.x` to be the same throughout a warp, as in a single row. */
  readonly assumesOneRow?: boolean;
  /** Or it takes each warp to lie in one row. */
  readonly assumesAlignedRows?: boolean;
  /** Or it takes the block to fill its waves of 64. */
  readonly assumesFullWaves?: boolean;
  /** The most threads that it takes a block to have, which leaves each more registers. */
  readonly assumedThreads?: number;
  /** Whether each warp must have a wave of 64 to itself. */
  readonly hasHalfWaves?: boolean;
}

export function functionsOf({ kernel, aligned, callees }: MirProgram): MirFunction[] {
  return [kernel, ...(aligned ? [aligned] : []), ...callees];
}

/** If no function changes, it is the same program, and so targets go on sharing their work on it. */
export function mapFunctions(program: MirProgram, change: (fn: MirFunction) => MirFunction): MirProgram {
  const { kernel, aligned, callees, ...facts } = program;
  const changed = {
    kernel: change(kernel),
    aligned: aligned && change(aligned),
    callees: callees.map(change),
    ...facts,
  };
  const before = functionsOf(program);
  return functionsOf(changed).every((fn, index) => fn === before[index]) ? program : changed;
}
