// Finds where some lanes of a wave may spin while the wave holds back others that would release them.
//
//   LOCK: atom.cas.b32 old, [lock], 0, 1;  setp.ne.b32 taken, old, 0;  @taken bra LOCK;  ...  st.b32 [lock], 0;
import { leadingTo } from "../../analysis/control-dependence.js";
import type { Block } from "../../analysis/flow-graph.js";
import { groupBy } from "../../analysis/grouping.js";
import { Loop, loopClosedBy } from "../../analysis/loops.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import type { Hazards } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";
import { holdsAll, mayRelease, type Scope } from "./sites.js";

/** `scope` is that of a wave. The hazards of collectives must have been found. */
export function findSpinHazards(kernel: KernelAnalyses, scope: Scope, uniformity: Uniformity, hazards: Hazards): void {
  const waits = kernel.waits.filter(({ isOfWholeWarp }) => scope === "block" || !isOfWholeWarp);
  if (waits.length === 0) return;
  const releasing = releasingBlocks(kernel, scope, hazards);
  const entered = new Set<Block>();

  const check = (waiting: Block | Loop): boolean => {
    const block = waiting instanceof Loop ? waiting.header : waiting;
    const heldBack = [...groupBy(kernel.control.controllingRuns([block]), ({ from }) => from)].flatMap(
      ([branch, arms]) => {
        if (branch instanceof Loop) return [];
        const isOther = (way: Block): boolean => arms.some(({ to }) => to !== (loopClosedBy(branch, way) ?? way));
        const ways = branch.successors.filter((way) => releasing.has(way) && isOther(way));
        return ways.length > 0 && uniformity.diverges(branch) ? ways.map((way) => [branch, way] as const) : [];
      },
    );
    if (heldBack.length === 0) return false;
    const span = hazards.add("spin");
    span.add(waiting);
    for (const [from, to] of heldBack) {
      span.add(to);
      span.add(loopClosedBy(from, to) ?? to);
      if (entered.has(to)) continue;
      entered.add(to);
      if (firstGate(to, kernel, scope, hazards) < Infinity) continue;
      heldBack.push(...to.successors.filter((way) => releasing.has(way)).map((way) => [to, way] as const));
    }
    return true;
  };

  for (const { loop } of waits) check(loop);
  // A barrier may be waiting for a thread of another wave that spins.
  for (const site of kernel.sites)
    if (site.instruction.mnemonic.properties.isBarrier && check(site.block)) hazards.apart.block.add(site);
}

/** The index of the first collective that no lane can pass while another of its wave spins. */
function firstGate(block: Block, kernel: KernelAnalyses, scope: Scope, hazards: Hazards): number {
  return kernel.sitesIn(block).find((site) => holdsAll(site, scope) && !hazards.isApart(site))?.index ?? Infinity;
}

/** Those from whose start a lane may get to a write before any such collective. */
function releasingBlocks(kernel: KernelAnalyses, scope: Scope, hazards: Hazards): Set<Block> {
  const gate = (block: Block): number => firstGate(block, kernel, scope, hazards);
  const writers = kernel.flow.blocks.filter((block) => block.statements.slice(0, gate(block)).some(mayRelease));
  return leadingTo(writers, (block) => gate(block) === Infinity);
}
