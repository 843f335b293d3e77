import type { PtxFunction, Variable } from "../../ptx-frontend/index.js";
import { CallGraph } from "../analysis/call-graph.js";
import { declaredExtent } from "../analysis/launch-bounds.js";
import { type Schedules, ThreadScheduler } from "../passes/thread-scheduling/index.js";
import type { Target } from "../targets.js";
import { Layout } from "./abi/layout.js";
import { findLowering, LOWERINGS } from "./rule-table.js";
import type { Lowering } from "./rules.js";
import { warpsInWave } from "./warp/lanes.js";

/** What cooperative groups expect, for tiles wider than a warp. They initialise it themselves. */
const RESERVED_SHARED_BYTES = 288;

/** What holds for a kernel and all its callees, on any target. */
export class KernelPlan {
  readonly graph: CallGraph;
  /** The hardware's f32 mode. Flushing is chosen only if no instruction would mind. */
  readonly flushesSubnormals: boolean;
  /** Shared memory is laid out here and not by LLVM, so that its addresses are constants. */
  readonly shared: Layout;
  readonly declaredSharedBytes: number;
  /** The region of the %reserved_smem_offset registers. Only a kernel that reads one has any. */
  readonly reservedShared = { offset: 0, size: 0 };
  readonly sharedStates = new Map<Lowering, { readonly offset: number; readonly size: number }>();
  private readonly scheduler: ThreadScheduler;

  /** `overflowsLds` asks for the build of `spilled-shared.ts`. */
  constructor(
    readonly kernel: PtxFunction,
    readonly overflowsLds = false,
  ) {
    refuseClusters(kernel);
    this.graph = new CallGraph(kernel);
    this.scheduler = new ThreadScheduler(this.graph);
    this.flushesSubnormals = prefersFlushing(this.graph);

    const variables = sharedVariables(this.graph);
    this.shared = new Layout(variables.filter(({ linkage }) => linkage !== "extern"));
    this.declaredSharedBytes = this.shared.size;
    if (readsReservedShared(this.graph)) {
      this.reservedShared = { offset: this.shared.reserve(RESERVED_SHARED_BYTES, 16), size: RESERVED_SHARED_BYTES };
    }
    for (const family of LOWERINGS) {
      const size = family.sharedState?.(this.graph) ?? 0;
      if (size > 0) this.sharedStates.set(family, { offset: this.shared.reserve(size, 16), size });
    }
    // Every extern array starts where the dynamic bytes do.
    const dynamic = variables.filter(({ linkage }) => linkage === "extern");
    if (dynamic.length === 0) return;
    const start = this.shared.reserve(0, Math.max(16, ...dynamic.map(({ align }) => align)));
    for (const variable of dynamic) this.shared.offsets.set(variable, start);
  }

  schedulesFor(target: Target): Schedules {
    return this.scheduler.schedulesFor(warpsInWave(target));
  }
}

function refuseClusters(kernel: PtxFunction): void {
  const { directives, module, at } = kernel;
  const extent = declaredExtent(kernel, "reqnctapercluster");
  if (!directives.has("blocksareclusters") && (extent ? Math.max(...extent) === 1 : !directives.has("explicitcluster")))
    return;
  const remedy = "use a build of the application that embeds PTX for sm_86 or earlier";
  throw module.source.error(at, "unsupported-directive", "thread-block clusters are not supported", remedy);
}

function prefersFlushing({ mnemonics }: CallGraph): boolean {
  const wishes = Array.from(mnemonics, (mnemonic) => findLowering(mnemonic.form)?.subnormals?.(mnemonic));
  return wishes.includes("flushed") && !wishes.includes("kept");
}

function readsReservedShared(graph: CallGraph): boolean {
  const mayRead = ({ module, span }: PtxFunction): boolean =>
    module.source.text.slice(span?.start, span?.end).includes("reserved_smem_");
  if (![...graph.bodies.keys()].some(mayRead)) return false;
  let reads = false;
  graph.forEachInstruction(({ sources }) => {
    reads ||= sources.some((source) => source.kind === "special" && source.name.startsWith("%reserved_smem_"));
  });
  return reads;
}

/** In the order of the text, as NVIDIA's assembler has them. */
function sharedVariables(graph: CallGraph): Variable[] {
  const named = new Set([...graph.bodies.values()].flatMap(({ references }) => [...references]));
  return [...named]
    .filter((symbol) => symbol.kind === "variable")
    .filter(({ space }) => space === "shared")
    .sort((a, b) => a.at - b.at);
}
