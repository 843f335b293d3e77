// Lets the threads of a wave wait for each other, in the kernels where they may have to. docs/scheduling.md explains.
import type { Diagnostic, PtxError, Statement } from "../../ptx-frontend/index.js";
import { quote } from "../../ptx-frontend/source.js";
import type { CallGraph } from "../lowering/call-graph.js";
import { FlowGraph, type Block } from "../lowering/flow-graph.js";
import { FlatKernel, type OpaqueCall } from "./flatten.js";
import { meetingHazards } from "./meeting-hazards.js";
import { findRegions } from "./regions.js";
import { Rewriting } from "./rewrite.js";
import { isBarrierKind, mayNeedScheduling, roleOfMnemonic } from "./roles.js";
import { spinHazards } from "./spin-hazards.js";
import { Survey } from "./survey.js";

export interface Schedule {
  /** The kernel's new body, if it needs one. */
  readonly statements?: readonly Statement[];
  /** Its first block before that, with the callees inlined. */
  readonly original?: Block;
  /** Why: `spin`, or kinds of meeting and barrier. */
  readonly causes: readonly string[];
  /** How many of its statements run under a dispatcher. */
  readonly extent: number;
  readonly warning?: Diagnostic;
}

const LOCKSTEP: Schedule = { causes: [], extent: 0 };

export function scheduleKernel(graph: CallGraph, warpsInWave: number): Schedule {
  if (![...graph.mnemonics].some((mnemonic) => mayNeedScheduling(mnemonic, warpsInWave > 1))) return LOCKSTEP;
  const { statements, opaqueCalls } = new FlatKernel(graph);
  const flow = new FlowGraph(statements);
  const survey = new Survey(flow, warpsInWave > 1);
  const hazards = [...spinHazards(survey), ...meetingHazards(survey)];
  const causes = [...new Set(hazards.map(({ cause }) => cause))];
  if (warpsInWave > 1 && causes.some(isBarrierKind)) refuseHiddenBarriers(opaqueCalls, graph);
  // Recursion repeats code that has been looked at. Code past the limit has not been.
  const opaque = opaqueCalls.find(({ reason }) => reason === "size" || hazards.length > 0);
  const warning = opaque && complaint(opaque, "lanes-may-wait", "lanes of one wave may wait for each other").diagnostic;
  if (hazards.length === 0) return { ...LOCKSTEP, warning };
  const regions = findRegions(hazards, survey);
  return {
    statements: new Rewriting(survey, hazards, regions).write(),
    original: flow.blocks[0],
    causes,
    extent: regions.flatMap((blocks) => [...blocks]).reduce((sum, block) => sum + block.statements.length, 0),
    warning,
  };
}

/** The hardware's barrier counts waves, so two warps of one that come to it in turn would pass it twice. */
function refuseHiddenBarriers(calls: readonly OpaqueCall[], graph: CallGraph): void {
  const withBarriers = graph.reaching((mnemonic) => roleOfMnemonic(mnemonic) === "barrier");
  const hidden = calls.find(({ callee }) => withBarriers.has(callee));
  if (hidden) throw complaint(hidden, "warps-must-wait", "two warps of one wave must wait for each other");
}

function complaint({ call, caller, callee, reason }: OpaqueCall, code: string, need: string): PtxError {
  const obstacle = reason === "size" ? "is too large to inline" : "is recursive";
  const remedy = reason === "size" ? "use an optimised build" : "use a build that waits outside the recursion";
  const message = `${need}, which they cannot do in ${quote(callee.name)}, since it ${obstacle}`;
  return caller.module.source.error(call.at, code, message, remedy);
}
