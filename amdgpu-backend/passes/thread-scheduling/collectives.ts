// The collectives of a kernel: instructions such as `shfl.sync` and `bar.sync`, which several threads run as one.
import type { Mnemonic } from "../../../ptx-frontend/forms.js";
import type { Instruction, Operand } from "../../../ptx-frontend/index.js";
import type { Threads } from "../../analysis/special-bits.js";
import { integer } from "../../mir/builder.js";
import type { Point } from "../../mir/cfg.js";
import type { MirStatement } from "../../mir/statements.js";

/** The lanes of a warp wait for each other at any collective, and the warps of a block at barriers. */
export type ThreadScope = Threads["scope"];

const WHOLE_WARP = 0xffffffff;

export interface Collective extends Point {
  readonly instruction: Instruction;
  /** Its member mask, if that is a constant. */
  readonly members: number | undefined;
}

export function maskOf({ mnemonic, sources }: Instruction): Operand {
  return (mnemonic.properties.convergence === "masked" ? sources.at(-1) : undefined) ?? integer(WHOLE_WARP);
}

/** Collectives of one kind pair with each other, however they are spelt. */
export function kindOf({ mnemonic: { text, opcode, modifiers, properties } }: Instruction): string {
  if (properties.isBarrier) return modifiers.reduction ? `barrier.${modifiers.reduction}` : "barrier";
  return [opcode, ...text.split(".").slice(1).sort()].join(".");
}

/** Whether threads may wait here for others that are at another instruction. */
export function pairsAcross({ properties: { convergence, isBarrier } }: Mnemonic, scope: ThreadScope): boolean {
  return scope === "block" ? isBarrier : convergence === "masked" || convergence === "warp";
}

/** Whether no thread passes it until all the others of the scope have come to one of its kind, or have exited. */
export function holdsAll({ instruction, members }: Collective, scope: ThreadScope): boolean {
  const { convergence, isBarrier } = instruction.mnemonic.properties;
  return scope === "block" ? isBarrier : convergence !== "implicit" && members === WHOLE_WARP;
}

/** Whether `.aligned` promises that the threads of the scope are converged here, whatever came before. */
export function isAligned({ instruction }: Collective, scope: ThreadScope): boolean {
  return scope === "warp" && instruction.mnemonic.properties.convergence === "aligned";
}

/** Whether it may do what another thread spins for. */
export function mayRelease(statement: MirStatement): boolean {
  if (statement.kind === "instruction") return statement.mnemonic.properties.writesMemory;
  return statement.kind === "call";
}
