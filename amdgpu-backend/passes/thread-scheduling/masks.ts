// What can be proved of a member mask that is no constant. Where nothing can, the dispatcher tests it at run time.
import type { Operand } from "../../../ptx-frontend/index.js";
import bits from "../../../ptx-frontend/instructions/bits.js";
import warp from "../../../ptx-frontend/instructions/warp.js";
import { branchesOf } from "../../analysis/control-dependence.js";
import { trailingZeros } from "../../analysis/known-bits.js";
import type { Computed, Ssa } from "../../analysis/ssa.js";
import type { Uniformity } from "../../analysis/uniformity.js";
import type { Point } from "../../mir/cfg.js";
import { loopsAround, loopsLeft } from "../../mir/loops.js";
import { type Collective, maskOf } from "./collectives.js";
import { testsSameCondition } from "./comparisons.js";
import type { KernelAnalyses } from "./kernel-analyses.js";

const MASK_SOURCES = new Set([warp.activemask, warp.vote, warp.matchAny, warp.matchAll].flat());

/** The `activemask`, `vote` or `match` that gave a mask, which names only lanes that ran it too. None if a loop has been
 * left since, as some of those lanes may then have run it again. */
export function maskSourceOf(mask: Operand, point: Point, ssa: Ssa): Computed | undefined {
  const source = ssa.sourceOf(mask, point);
  const isMaskSource = source && MASK_SOURCES.has(source.statement.mnemonic.form);
  return isMaskSource && loopsLeft(source.block, point.block).length === 0 ? source : undefined;
}

/** Whether the collective's members were converged when its mask was taken, and have not diverged since:
 *
 *   vote.sync.ballot.b32 mask, p, -1;  @!p bra SKIP;  shfl.sync.idx.b32 x, x, 0, 31, mask;  SKIP: */
export function hasConvergedMembers(
  collective: Collective,
  { ssa, control }: KernelAnalyses,
  uniformity: Uniformity,
): boolean {
  const source = collective.members === undefined && maskSourceOf(maskOf(collective.instruction), collective, ssa);
  if (!source) return false;
  const loops = loopsAround(collective.block).filter((loop) => !loop.contains(source.block));
  const since = control.controlling([collective.block, ...loops], ({ position }) => position >= source.block.position);
  const {
    mnemonic,
    sources: [voted],
  } = source.statement;
  // Lanes that are out of step may be in different iterations, and then they diverge even at a uniform branch.
  const isMixed = uniformity.isOutOfStep(source);
  return branchesOf(since).every(
    (branch) =>
      (!isMixed && !uniformity.diverges(branch)) ||
      (warp.vote.includes(mnemonic.form) && voted !== undefined && testsSameCondition(branch, voted, source, ssa)),
  );
}

/** Whether the lanes' masks split the warp into groups: each lane that a mask names has that same mask. */
export function isPartition(mask: Operand, point: Point, ssa: Ssa, uniformity: Uniformity, depth = 2): boolean {
  if (maskSourceOf(mask, point, ssa) || uniformity.bitsOf(mask, point).varying === 0n) return true;
  const source = ssa.sourceOf(mask, point);
  const [a, b] = source?.statement.sources ?? [];
  if (!source || !a || !b || loopsLeft(source.block, point.block).length > 0) return false;
  const { form, opcode } = source.statement.mnemonic;
  if (bits.logic.includes(form) && opcode === "and")
    return depth > 0 && [a, b].every((part) => isPartition(part, source, ssa, uniformity, depth - 1));
  // An aligned tile, as in `0xff << (laneid & ~7)`. PTX requires each lane to be in its own mask.
  const ones = bits.shift.includes(form) && opcode === "shl" ? ssa.constantOf(a, source) : undefined;
  const size = BigInt([1, 2, 4, 8, 16].find((lanes) => ones === 2 ** lanes - 1) ?? 0);
  return size > 0n && (trailingZeros(uniformity.bitsOf(b, source)) & (size - 1n)) === size - 1n;
}
