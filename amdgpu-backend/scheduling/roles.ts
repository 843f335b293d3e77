// What each instruction means to threads that wait for each other.
import type { Form, Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand, Statement } from "../../ptx-frontend/index.js";
import matrix from "../../ptx-frontend/instructions/matrix.js";
import mbarrier from "../../ptx-frontend/instructions/mbarrier.js";
import synchronization from "../../ptx-frontend/instructions/synchronization.js";
import warp from "../../ptx-frontend/instructions/warp.js";
import { isParameterCopy, PRIVATE_FORMS } from "./forms.js";
import { integer } from "./listing.js";

export type Role =
  /** Waits for the lanes of a member mask, which may each be at another instruction of its kind. */
  | "meeting"
  /** The same for the threads of the block. */
  | "barrier"
  /** Takes the lanes of the warp to be at this very instruction. */
  | "aligned"
  /** Reads what another thread may just have written. */
  | "poll"
  /** Lets an ordinary load do so. */
  | "fence";

const FORMS: readonly (readonly [Role, readonly (Form | readonly Form[])[]])[] = [
  ["meeting", [warp.matchAny, warp.matchAll, warp.redux, warp.reduxFloat, warp.elect]],
  ["meeting", [synchronization.warpBarrier, PRIVATE_FORMS.joinRound]],
  ["barrier", [synchronization.barrier]],
  ["aligned", Object.values(matrix)],
  ["poll", [mbarrier.wait, PRIVATE_FORMS.testRound]],
  ["fence", [synchronization.fence]],
];
const BY_FORM = new Map(FORMS.flatMap(([role, forms]) => forms.flat().map((form) => [form, role] as const)));

export function roleOfMnemonic({ opcode, form, modifiers }: Mnemonic): Role | undefined {
  switch (opcode) {
    case "ld": {
      const { volatile, sem, cache, nc, space } = modifiers;
      return (volatile || sem || cache === "cv" || cache === "cg") && !nc && space !== "local" ? "poll" : undefined;
    }
    case "atom":
      return "poll";
    case "shfl":
    case "vote":
      return modifiers.sync ? "meeting" : "aligned";
    default:
      return BY_FORM.get(form);
  }
}

export function roleOf(statement: Statement): Role | undefined {
  return statement.kind === "instruction" ? roleOfMnemonic(statement.mnemonic) : undefined;
}

/** `bar` is for whole warps, and NVIDIA's GPUs hang if the lanes of one come to two. */
export function mayNeedScheduling(mnemonic: Mnemonic, pairsWarps: boolean): boolean {
  const role = roleOfMnemonic(mnemonic);
  if (role === "barrier") return pairsWarps || (mnemonic.opcode === "barrier" && !mnemonic.modifiers.aligned);
  return role !== undefined && role !== "aligned";
}

/** Meetings or barriers of one kind pair with each other, however they are spelt. */
export function kindOf({ mnemonic }: Instruction): string {
  const { opcode, modifiers } = mnemonic;
  if (roleOfMnemonic(mnemonic) === "barrier") return modifiers.reduction ? `barrier.${modifiers.reduction}` : "barrier";
  return [opcode, ...Object.values(modifiers).sort()].join(".");
}

export function isBarrierKind(kind: string): boolean {
  return kind.startsWith("barrier");
}

export const WHOLE_WARP = integer(-1);

/** Of a meeting. */
export function maskOf({ mnemonic, sources }: Instruction): Operand {
  return (mnemonic.form === PRIVATE_FORMS.joinRound ? undefined : sources.at(-1)) ?? WHOLE_WARP;
}

const WRITERS = new Set(["st", "atom", "red", "cp", "mbarrier", "stmatrix", "sust", "sured"]);

/** Whether it may do what another thread waits for. */
export function mayRelease(statement: Statement): boolean {
  if (statement.kind !== "instruction") return statement.kind === "call" && !isParameterCopy(statement);
  const { opcode, form, modifiers } = statement.mnemonic;
  if (form === PRIVATE_FORMS.joinRound) return true;
  return WRITERS.has(opcode) && !mbarrier.wait.includes(form) && !/^(?:local|param)/.test(modifiers.space ?? "");
}
