// Only a kernel's own code can stop and go on, and a recursive function cannot all be inlined there.
import { branchesOf } from "../../analysis/control-dependence.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import type { KernelAnalyses, RecursiveCopy } from "./kernel-analyses.js";
import { hasMembersAtHand } from "./masks.js";
import { pairsAcross, type Scope } from "./sites.js";
import type { Stops } from "./stops.js";

/** One whose threads may have to wait for each other, and the scope at which they do. */
export function findWaitingRecursion(
  kernel: KernelAnalyses,
  uniformities: ReadonlyMap<Scope, Uniformity>,
  stops: readonly Stops[],
): [RecursiveCopy, Scope] | undefined {
  for (const copy of kernel.recursions) {
    for (const [scope, uniformity] of uniformities) if (mayPart(copy, kernel, scope, uniformity)) return [copy, scope];
    const stopping = stops.flatMap(({ sites, yielding }) => [
      ...[...sites.values()].map(({ block }) => block),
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
function mayPart(copy: RecursiveCopy, kernel: KernelAnalyses, scope: Scope, uniformity: Uniformity): boolean {
  const sites = kernel.sites.filter(
    (site) => pairsAcross(site.instruction.mnemonic, scope) && !hasMembersAtHand(site, kernel, uniformity),
  );
  const waits = kernel.waits.filter(({ isOfWholeWarp }) => scope === "block" || !isOfWholeWarp);
  const blocks = [...sites.map(({ block }) => block), ...waits.map(({ loop }) => loop.header)];
  const inside = blocks.filter((block) => copy.blocks.has(block));
  if (inside.length === 0) return false;
  const branches = branchesOf(kernel.control.controllingRuns([...inside, copy.entry]));
  return branches.some((branch) => copy.blocks.has(branch) && uniformity.diverges(branch));
}
