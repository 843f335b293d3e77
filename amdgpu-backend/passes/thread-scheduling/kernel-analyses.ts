// What the search for hazards needs to know of a kernel, whatever the chip and the launch. The costly parts are worked
// out only when asked for.
import type { PtxFunction } from "../../../ptx-frontend/index.js";
import { groupBy } from "../../../support/collections.js";
import { ControlDependence, leadingTo } from "../../analysis/control-dependence.js";
import { Ssa } from "../../analysis/ssa.js";
import { type Block, FlowGraph } from "../../mir/function.js";
import type { CfgNode } from "../../mir/loops.js";
import { type Collective, maskOf, mayRelease } from "./collectives.js";
import type { FlatKernel, Recursion } from "./inline.js";
import { findSpinLoops, type SpinLoop } from "./spin-loops.js";

/** The one inlined copy of a recursive function, which stands for all its calls. */
export interface RecursiveCopy extends Recursion {
  readonly entry: Block;
  readonly blocks: ReadonlySet<Block>;
}

export class KernelAnalyses {
  readonly flow: FlowGraph;
  readonly nodes: readonly CfgNode[];
  readonly collectives: Collective[] = [];
  readonly recursions: readonly RecursiveCopy[];
  readonly spinLoops: readonly SpinLoop[];
  private readonly collectivesByBlock: ReadonlyMap<Block, readonly Collective[]>;
  private knownSsa: Ssa | undefined;
  private knownControl: ControlDependence | undefined;

  constructor(
    readonly kernel: PtxFunction,
    flat: FlatKernel,
  ) {
    const flow = (this.flow = new FlowGraph(flat.statements));
    this.nodes = flow.nodes;
    for (const block of flow.blocks) {
      block.statements.forEach((instruction, index) => {
        if (instruction.kind !== "instruction" || instruction.mnemonic.properties.convergence === "none") return;
        const mask = maskOf(instruction);
        const members = mask.kind === "integer" ? mask : this.ssa.originOf(mask, { block, index });
        const constant = members?.kind === "integer" ? Number(BigInt.asUintN(32, members.value)) : undefined;
        this.collectives.push({ instruction, block, index, members: constant });
      });
    }
    this.collectivesByBlock = groupBy(this.collectives, ({ block }) => block);
    this.recursions = flat.recursions.map((recursion) => ({
      ...recursion,
      entry: flow.blockAt(recursion.start),
      blocks: new Set(
        flow.blocks.filter(({ statements }) => statements.some((each) => recursion.statements.has(each))),
      ),
    }));
    this.spinLoops = findSpinLoops(this);
  }

  get ssa(): Ssa {
    return (this.knownSsa ??= new Ssa(this.flow.blocks, this.kernel));
  }

  /** Among the blocks from which a thread may yet matter to another. */
  get control(): ControlDependence {
    if (this.knownControl) return this.knownControl;
    const releases =
      this.spinLoops.length > 0 ? this.flow.blocks.filter((each) => each.statements.some(mayRelease)) : [];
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
