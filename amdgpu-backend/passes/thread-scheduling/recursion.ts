// Only a kernel's own code can stop and go on, and a recursive function cannot all be inlined there.
import { branchesOf } from "../../analysis/control-dependence.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import { pairsAcross, type ThreadScope } from "./collectives.js";
import type { RecursiveCopy } from "./inline.js";
import type { KernelAnalyses } from "./kernel-analyses.js";
import { hasConvergedMembers } from "./masks.js";
import type { Stops } from "./stops.js";

/** One whose threads may have to wait for each other, and the scope at which they do. */
export function findWaitingRecursion(
  kernel: KernelAnalyses,
  uniformities: ReadonlyMap<ThreadScope, Uniformity>,
  stops: readonly Stops[],
): [RecursiveCopy, ThreadScope] | undefined {
  for (const copy of kernel.recursions) {
    for (const [scope, uniformity] of uniformities)
      if (mayDiverge(copy, kernel, scope, uniformity)) return [copy, scope];
    const stopping = stops.flatMap(({ collectives, yielding }) => [
      ...[...collectives.values()].map(({ block }) => block),
      ...[...yielding].map(({ header }) => header),
    ]);
    if (stopping.some((block) => copy.blocks.has(block) || block === copy.entry)) return [copy, "warp"];
  }
  return undefined;
}

/**
 * The copy does not show that a return may lead to the function's own code again. That does no harm if all the threads
 * make the same calls, and come to the same collectives and spins in each.
 */
function mayDiverge(copy: RecursiveCopy, kernel: KernelAnalyses, scope: ThreadScope, uniformity: Uniformity): boolean {
  const collectives = kernel.collectives.filter(
    (collective) =>
      pairsAcross(collective.instruction.mnemonic, scope) && !hasConvergedMembers(collective, kernel, uniformity),
  );
  const spinLoops = kernel.spinLoops.filter(({ isOfWholeWarp }) => scope === "block" || !isOfWholeWarp);
  const blocks = [...collectives.map(({ block }) => block), ...spinLoops.map(({ loop }) => loop.header)];
  const inside = blocks.filter((block) => copy.blocks.has(block));
  if (inside.length === 0) return false;
  const branches = branchesOf(kernel.control.controllingRuns([...inside, copy.entry]));
  return branches.some((branch) => copy.blocks.has(branch) && uniformity.diverges(branch));
}
