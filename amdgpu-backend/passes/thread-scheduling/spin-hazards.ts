// Finds where some lanes of a wave may spin while the wave holds back others that would release them.
//
//   LOCK: atom.cas.b32 old, [lock], 0, 1;  setp.ne.b32 taken, old, 0;  @taken bra LOCK;  ...  st.b32 [lock], 0;
import { groupBy } from "../../../support/collections.js";
import { leadingTo } from "../../analysis/control-dependence.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import type { Block } from "../../mir/cfg.js";
import { Loop } from "../../mir/cfg.js";
import { loopClosedBy } from "../../mir/loops.js";
import { holdsAll, mayRelease, type ThreadScope } from "./collectives.js";
import type { Hazards } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";

/** `scope` is that of a wave. The hazards of collectives must have been found. */
export function findSpinHazards(
  kernel: KernelAnalyses,
  scope: ThreadScope,
  uniformity: Uniformity,
  hazards: Hazards,
): void {
  const spinLoops = kernel.spinLoops.filter(({ isOfWholeWarp }) => scope === "block" || !isOfWholeWarp);
  if (spinLoops.length === 0) return;
  const releasing = releasingBlocks(kernel, scope, hazards);
  const entered = new Set<Block>();

  const check = (waiting: Block | Loop): boolean => {
    const block = waiting instanceof Loop ? waiting.header : waiting;
    const heldBack = [...groupBy(kernel.control.controllingRuns([block]), ({ from }) => from)].flatMap(
      ([branch, edges]) => {
        if (branch instanceof Loop) return [];
        const isOther = (successor: Block): boolean =>
          edges.some(({ to }) => to !== (loopClosedBy(branch, successor) ?? successor));
        const successors = branch.successors.filter((successor) => releasing.has(successor) && isOther(successor));
        return successors.length > 0 && uniformity.diverges(branch)
          ? successors.map((successor) => [branch, successor] as const)
          : [];
      },
    );
    if (heldBack.length === 0) return false;
    const range = hazards.add("spin");
    range.add(waiting);
    for (const [from, to] of heldBack) {
      range.add(to);
      range.add(loopClosedBy(from, to) ?? to);
      if (entered.has(to)) continue;
      entered.add(to);
      if (firstGate(to, kernel, scope, hazards) < Infinity) continue;
      heldBack.push(
        ...to.successors.filter((successor) => releasing.has(successor)).map((successor) => [to, successor] as const),
      );
    }
    return true;
  };

  for (const { loop } of spinLoops) check(loop);
  // A barrier may be waiting for a thread of another wave that spins.
  for (const collective of kernel.collectives)
    if (collective.instruction.mnemonic.properties.isBarrier && check(collective.block))
      hazards.apart.block.add(collective);
}

/**
 * A gate is a collective that no lane can pass while another of its wave spins. This is the index of a block's first.
 */
function firstGate(block: Block, kernel: KernelAnalyses, scope: ThreadScope, hazards: Hazards): number {
  return (
    kernel.collectivesIn(block).find((collective) => holdsAll(collective, scope) && !hazards.isApart(collective))
      ?.index ?? Infinity
  );
}

/** The blocks from whose start a lane may get to a write before any gate. */
function releasingBlocks(kernel: KernelAnalyses, scope: ThreadScope, hazards: Hazards): Set<Block> {
  const gate = (block: Block): number => firstGate(block, kernel, scope, hazards);
  const writers = kernel.fn.blocks.filter((block) => block.statements.slice(0, gate(block)).some(mayRelease));
  return leadingTo(writers, (block) => gate(block) === Infinity);
}
