// What the search for hazards needs to know of a kernel, whatever the chip and the launch. The costly parts are worked
// out only when asked for.
import type { PtxFunction } from "../../../ptx-frontend/index.js";
import { ControlDependence, leadingTo } from "../../analysis/control-dependence.js";
import { FlowGraph, type Block } from "../../analysis/flow-graph.js";
import { groupBy } from "../../analysis/grouping.js";
import type { Node } from "../../analysis/loops.js";
import { Ssa } from "../../analysis/ssa.js";
import type { FlatKernel, Recursion } from "./inline.js";
import { maskOf, mayRelease, type Site } from "./sites.js";
import { findWaits, type Wait } from "./waits.js";

/** The one inlined copy of a recursive function, which stands for all its calls. */
export interface RecursiveCopy extends Recursion {
  readonly entry: Block;
  readonly blocks: ReadonlySet<Block>;
}

export class KernelAnalyses {
  readonly flow: FlowGraph;
  readonly nodes: readonly Node[];
  readonly sites: Site[] = [];
  readonly recursions: readonly RecursiveCopy[];
  readonly waits: readonly Wait[];
  private readonly sitesByBlock: ReadonlyMap<Block, readonly Site[]>;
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
        this.sites.push({ instruction, block, index, members: constant });
      });
    }
    this.sitesByBlock = groupBy(this.sites, ({ block }) => block);
    this.recursions = flat.recursions.map((recursion) => ({
      ...recursion,
      entry: flow.blockAt(recursion.start),
      blocks: new Set(
        flow.blocks.filter(({ statements }) => statements.some((each) => recursion.statements.has(each))),
      ),
    }));
    this.waits = findWaits(this);
  }

  get ssa(): Ssa {
    return (this.knownSsa ??= new Ssa(this.flow.blocks, this.kernel));
  }

  /** Among the blocks from which a thread may yet matter to another. */
  get control(): ControlDependence {
    if (this.knownControl) return this.knownControl;
    const releases = this.waits.length > 0 ? this.flow.blocks.filter((each) => each.statements.some(mayRelease)) : [];
    const live = leadingTo([...this.sitesByBlock.keys(), ...this.waits.map(({ loop }) => loop.header), ...releases]);
    return (this.knownControl = new ControlDependence(this.nodes, (block) => live.has(block)));
  }

  sitesIn(block: Block): readonly Site[] {
    return this.sitesByBlock.get(block) ?? [];
  }
}
