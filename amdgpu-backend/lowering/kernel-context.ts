// What the functions of one kernel share while they are lowered.
import type { PtxFunction, Variable } from "../../ptx-frontend/index.js";
import type { CallGraph } from "../analysis/call-graph.js";
import type { Variant } from "../interface.js";
import type { LoopPressure } from "../analysis/loop-pressure.js";
import type { MirFunction } from "../mir/function.js";
import type { Target } from "../targets.js";
import type { Environment } from "./abi/environment.js";
import type { Layout } from "./abi/layout.js";

export interface SharedRange {
  readonly offset: number;
  readonly size: number;
}

/** For `memory/local-overflow.ts`. */
export interface LocalOverflow {
  readonly variables: Layout;
  /** Of the two words of shared memory that it needs. */
  readonly sharedOffset: number;
}

/** What holds on any target. */
export interface KernelPlan {
  readonly kernel: PtxFunction;
  readonly graph: CallGraph;
  readonly variant: Variant;
  /** The largest block that this build must run in. */
  readonly threads: number;
  /** Whether that is the build of `memory/lds-overflow.ts`. */
  readonly overflowsLds: boolean;
  /** Of LDS, which that build sets aside for `matrix/staged-rows.ts`. */
  readonly stagingBytes: number;
  /** If its local variables are too large for the scratch of some target. */
  readonly localOverflow: LocalOverflow | undefined;
  /** A local variable that LLVM may keep in registers. */
  readonly smallFrame: Variable | undefined;
  /** Shared memory is laid out by us and not by LLVM, so that its addresses are constants. */
  readonly shared: Layout;
  readonly declaredSharedBytes: number;
  /** What the %reserved_smem_offset registers point to. Only a kernel that reads one has any. */
  readonly reservedShared: SharedRange;
  /** What families of instructions have asked for, by their `Lowering`. */
  readonly sharedStates: ReadonlyMap<object, SharedRange>;
}

export interface KernelContext {
  readonly plan: KernelPlan;
  readonly target: Target;
  readonly environment: Environment;
  /** Whether the hardware flushes f32 subnormals. */
  readonly flushesSubnormals: boolean;
  /** Whether each warp has a wave of 64 to itself: see `warp/half-waves.ts`. */
  readonly hasHalfWaves: boolean;
  /** Whether all the threads of a wave lie in one row of their block. */
  readonly hasAlignedRows: boolean;
  /** Of each function that has a very long loop. */
  readonly pressures: ReadonlyMap<MirFunction, LoopPressure>;
}
