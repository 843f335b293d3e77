import type { PtxFunction, Variable } from "../../ptx-frontend/index.js";
import { alignUp } from "../../support/align.js";
import { CallGraph } from "../analysis/call-graph.js";
import { declaredExtent } from "../analysis/launch-bounds.js";
import { loadsFactor } from "../analysis/matrix-products.js";
import { LDS_OVERFLOW_SUFFIX, type Variant } from "../interface.js";
import { WARP_SIZE } from "../targets.js";
import { Layout } from "./abi/layout.js";
import type { KernelPlan, SharedRange } from "./kernel-context.js";
import { SPARE_BYTES, STAGED_BYTES } from "./memory/lds-slots.js";
import { planLocalOverflow } from "./memory/local-overflow.js";
import { smallFrameOf } from "./memory/small-frame.js";
import { LOWERINGS } from "./rule-table.js";

/** What cooperative groups expect, for tiles wider than a warp. They initialise it themselves. */
const RESERVED_SHARED_BYTES = 288;

/** Lays out the kernel's shared memory: its own variables, what we need, and then the dynamic bytes. */
export function planKernel(graph: CallGraph, variant: Variant, threads: number): KernelPlan {
  const { kernel } = graph;
  refuseClusters(kernel);
  const variables = sharedVariables(graph);
  const shared = new Layout(variables.filter(({ linkage }) => linkage !== "extern"));
  const declaredSharedBytes = shared.size;
  const reserve = (size: number): SharedRange => ({ offset: shared.reserve(size, 16), size });
  const reservedShared = readsReservedShared(graph) ? reserve(RESERVED_SHARED_BYTES) : { offset: 0, size: 0 };
  const sharedStates = new Map<object, SharedRange>();
  for (const family of LOWERINGS) {
    const size = family.sharedState?.(graph) ?? 0;
    if (size > 0) sharedStates.set(family, reserve(size));
  }
  const localOverflow = planLocalOverflow(graph, shared);
  // Every extern array starts where the dynamic bytes do.
  const dynamic = variables.filter(({ linkage }) => linkage === "extern");
  if (dynamic.length > 0) {
    const start = shared.reserve(0, Math.max(16, ...dynamic.map(({ align }) => align)));
    for (const variable of dynamic) shared.offsets.set(variable, start);
  }
  const overflowsLds = variant.startsWith(LDS_OVERFLOW_SUFFIX);
  return {
    kernel,
    graph,
    variant,
    threads,
    overflowsLds,
    stagingBytes: overflowsLds ? stagingBytesOf(graph, threads, SPARE_BYTES - (shared.size - declaredSharedBytes)) : 0,
    localOverflow,
    smallFrame: smallFrameOf(graph),
    shared,
    declaredSharedBytes,
    reservedShared,
    sharedStates,
  };
}

/** None, if the kernel has no use for it, or if the slot has no room for what it displaces. */
function stagingBytesOf({ mnemonics }: CallGraph, threads: number, spare: number): number {
  const size = STAGED_BYTES * alignUp(threads, WARP_SIZE);
  return size <= spare && [...mnemonics].some((each) => loadsFactor(each) && each.modifiers.trans) ? size : 0;
}

function refuseClusters(kernel: PtxFunction): void {
  const { directives, module, at } = kernel;
  const extent = declaredExtent(kernel, "reqnctapercluster");
  if (!directives.has("blocksareclusters") && (extent ? Math.max(...extent) === 1 : !directives.has("explicitcluster")))
    return;
  const remedy = "use a build of the application that embeds PTX for sm_86 or earlier";
  throw module.source.error(at, "unsupported-directive", "thread-block clusters are not supported", remedy);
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
