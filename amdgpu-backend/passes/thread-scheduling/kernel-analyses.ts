// What the search for hazards needs to know of a kernel, whatever the chip and the launch. The costly parts are worked
// out only when asked for.
import { groupBy } from "../../../support/collections.js";
import { ControlDependence, leadingTo } from "../../analysis/control-dependence.js";
import { Ssa } from "../../analysis/ssa.js";
import type { Block, CfgNode } from "../../mir/cfg.js";
import type { MirFunction } from "../../mir/function.js";
import { type Collective, maskOf, mayRelease } from "./collectives.js";
import type { InlinedKernel, RecursiveCopy } from "./inline.js";
import { findSpinLoops, type SpinLoop } from "./spin-loops.js";

export class KernelAnalyses {
  readonly fn: MirFunction;
  readonly ssa: Ssa;
  readonly nodes: readonly CfgNode[];
  readonly collectives: Collective[] = [];
  readonly recursions: readonly RecursiveCopy[];
  readonly spinLoops: readonly SpinLoop[];
  private readonly collectivesByBlock: ReadonlyMap<Block, readonly Collective[]>;
  private knownControl: ControlDependence | undefined;

  constructor(inlined: InlinedKernel) {
    const { fn, recursions } = inlined;
    this.fn = fn;
    this.nodes = fn.nodes;
    this.recursions = recursions;
    this.ssa = new Ssa(fn);
    for (const block of fn.blocks) {
      block.statements.forEach((instruction, index) => {
        if (instruction.kind !== "instruction" || instruction.mnemonic.properties.convergence === "none") return;
        const members = this.ssa.constantOf(maskOf(instruction), { block, index });
        this.collectives.push({ instruction, block, index, members });
      });
    }
    this.collectivesByBlock = groupBy(this.collectives, ({ block }) => block);
    this.spinLoops = findSpinLoops(inlined, this.ssa);
  }

  /** Among the blocks from which a thread may yet matter to another. */
  get control(): ControlDependence {
    if (this.knownControl) return this.knownControl;
    const releases = this.spinLoops.length > 0 ? this.fn.blocks.filter((each) => each.statements.some(mayRelease)) : [];
    const live = leadingTo([
      ...this.collectivesByBlock.keys(),
      ...this.spinLoops.map(({ loop }) => loop.header),
      ...releases,
    ]);
    return (this.knownControl = new ControlDependence(this.nodes, (block) => live.has(block)));
  }

  collectivesIn(block: Block): readonly Collective[] {
    return this.collectivesByBlock.get(block) ?? [];
  }
}
