// What passes decide about a function without changing its statements, for lowering to carry out. A function that is
// built anew has none, so a pass that rewrites one must pass on those that come before it.
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import type { Block } from "./cfg.js";

export interface Annotations {
  readonly schedule?: Schedule;
  /** The `.ftz` instructions whose results need no flushing, since the hardware flushes them wherever they are used. */
  readonly flushedOnUse?: ReadonlySet<Instruction>;
  /** For the first of two `mma` that share a tile, the second. */
  readonly partners?: ReadonlyMap<Instruction, Partner>;
  /** For each `mma` whose sums stay in AMD's layout until its loop ends, where they stay. */
  readonly carried?: ReadonlyMap<Instruction, CarriedTiles>;
  /** The `ldmatrix` whose factors each product must widen anew to WMMA's layout. */
  readonly compactFactors?: ReadonlySet<Instruction>;
  /** The products that both warps of a wave always reach together. */
  readonly wholeWave?: ReadonlySet<Instruction>;
  /** Whether every wave has two warps that reach all its products and `ldmatrix` together, for MFMA's large shapes. */
  readonly hasWideTiles?: boolean;
  /** A `cp.async` only loads. After each of these, the copies so far store their data. */
  readonly storesCopies?: ReadonlySet<Instruction>;
  /** The additions that are computed anew from their terms. */
  readonly regrouped?: ReadonlyMap<Instruction, Terms>;
  /** After some instructions, the registers whose values must have been computed by then. */
  readonly pins?: ReadonlyMap<Instruction, readonly Register[]>;
}

/** Each list is added up in its order, and then the two sums. */
export interface Terms {
  readonly common: readonly Register[];
  readonly others: readonly Register[];
  /** Whether the second sum is a lane's offset from the first, which a wave has in common. */
  readonly hasScalarBase?: boolean;
}

/** Of a kernel that has been rewritten so that its threads can wait for each other. */
export interface Schedule {
  /** Why: `spin`, or kinds of collective. */
  readonly causes: readonly string[];
  /** How many of its statements run under a dispatcher, and at how many collectives lanes stop. */
  readonly extent: number;
  readonly stops: number;
  /** For some registers, another whose storage they share. No lane needs two of those at once. */
  readonly sharedStorage: ReadonlyMap<Register, Register>;
}

export interface Partner {
  readonly instruction: Instruction;
  /** What holds its operands when the first of the pair runs. C may not be ready by then. */
  readonly b: readonly Operand[];
  readonly c: readonly Operand[] | undefined;
}

/** Sums that a loop only passes from one `mma` to the next. */
export interface Accumulator {
  /** In the order in which they run. */
  readonly products: readonly Instruction[];
  /** For each of its registers, all that hold the last value when the loop ends. */
  readonly results: readonly (readonly Register[])[];
}

export interface CarriedTiles {
  /** Two, if their products are paired. */
  readonly accumulators: readonly Accumulator[];
  /** The block after the loop, at whose start the tiles are added to the accumulators. */
  readonly exit: Block;
}
