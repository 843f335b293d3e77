// The labels of a function's blocks, and what keeps a wave in step around a loop.
//
// Thread scheduling counts on all lanes ending an iteration before any starts the next. LLVM promises that only for a
// loop with one back edge and a header of its own: it may make a `continue` into an inner loop, which some lanes then
// go round alone. So a loop that holds a collective gets one latch, and LLVM is kept from folding that or the header
// away.
import type { Label } from "../../ptx-frontend/index.js";
import { isLong } from "../analysis/loop-pressure.js";
import { Block, type Loop } from "../mir/cfg.js";
import { loopClosedBy, loopsAround } from "../mir/loops.js";
import type { FunctionContext } from "./function-context.js";
import { reconverge } from "./warp/lanes.js";

/**
 * LLVM's first pass that hoists code out of loops pays no heed to registers, so in a long loop it spills what it hoists.
 * Its second, which works on machine code, does heed them.
 */
const WITHOUT_HOISTING = ", !llvm.loop !1";
export const LOOP_HINTS = '!1 = distinct !{!1, !{!"llvm.licm.disable"}}';

export class Edges {
  private readonly loops: ReadonlySet<Loop>;

  constructor(private readonly fn: FunctionContext) {
    const { schedule, nodes } = fn.mir;
    const hasCollectives = schedule !== undefined || fn.plan.graph.hasCollectives;
    const blocks = hasCollectives ? nodes.filter((node) => node instanceof Block).filter(({ loop }) => loop) : [];
    this.loops = new Set(blocks.filter(mayHoldCollective).flatMap(loopsAround));
  }

  /** From the current block. */
  to(target: Block): string {
    const loop = loopClosedBy(this.fn.block, target);
    return loop && this.loops.has(loop) && loop.latches.length > 1 ? latchOf(loop) : labelOf(target);
  }

  /** For the branch that ends the current block. */
  get hints(): string {
    const { block } = this.fn;
    return block.successors.some((target) => isLong(loopClosedBy(block, target))) ? WITHOUT_HOISTING : "";
  }

  toLabel(label: Label): string {
    return this.to(this.fn.mir.blockAt(label));
  }

  open(block: Block): void {
    this.fn.ir.place(labelOf(block));
    if (block.loop?.header === block && this.loops.has(block.loop)) reconverge(this.fn.ir);
  }

  /** Comes just before a block's branch. */
  close(block: Block): void {
    const isSoleLatch = (loop: Loop): boolean =>
      this.loops.has(loop) && loop.latches.length === 1 && loop.latches[0] === block;
    if (block.loop && loopsAround(block).some(isSoleLatch)) reconverge(this.fn.ir);
  }

  finish(): void {
    const { ir } = this.fn;
    for (const loop of this.loops) {
      if (loop.latches.length === 1) continue;
      ir.place(latchOf(loop));
      reconverge(ir);
      ir.jump(labelOf(loop.header), isLong(loop) ? WITHOUT_HOISTING : "");
    }
  }
}

function mayHoldCollective({ statements }: Block): boolean {
  return statements.some(
    (each) => each.kind === "call" || (each.kind === "instruction" && each.mnemonic.properties.convergence !== "none"),
  );
}

function labelOf({ order }: Block): string {
  return `L${order}`;
}

function latchOf({ header }: Loop): string {
  return `R${header.order}`;
}
