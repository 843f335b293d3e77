// Lets the threads of a wave wait for each other, in the kernels where they may have to. docs/scheduling.md explains.
import type { Diagnostic, Statement } from "../../ptx-frontend/index.js";
import { quote } from "../../ptx-frontend/source.js";
import type { CallGraph } from "../lowering/call-graph.js";
import { FlowGraph, type Block } from "../lowering/flow-graph.js";
import { FlatKernel, type OpaqueCall } from "./flatten.js";
import { Hazards } from "./hazards.js";
import { findRegions } from "./regions.js";
import { Rewriting } from "./rewrite.js";
import { mayNeedScheduling, roleOfMnemonic } from "./roles.js";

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
  const analysis = new Hazards(flow, warpsInWave > 1);
  const hazards = analysis.find();
  // Recursion repeats code that has been looked at. Code past the limit has not.
  const opaque = opaqueCalls.find(({ reason }) => reason === "size" || hazards.length > 0);
  const warning = opaque && complain(opaque, graph, warpsInWave);
  if (hazards.length === 0) return { ...LOCKSTEP, warning };
  const regions = findRegions(hazards, analysis);
  return {
    statements: new Rewriting(flow, analysis, hazards, regions).write(),
    original: flow.blocks[0],
    causes: [...new Set(hazards.map(({ cause }) => cause))],
    extent: regions.flatMap((blocks) => [...blocks]).reduce((sum, block) => sum + block.statements.length, 0),
    warning,
  };
}

/** Two warps that come to the hardware's barrier one after the other are sure to go wrong, so that is refused. */
function complain({ call, caller, callee, reason }: OpaqueCall, graph: CallGraph, warpsInWave: number): Diagnostic {
  const { source } = caller.module;
  const obstacle = `${quote(callee.name)} ${reason === "size" ? "is too large to inline" : "is recursive"}`;
  const remedy = reason === "size" ? "wait in fewer places" : "move the waiting out of the recursion";
  if (warpsInWave > 1 && graph.reaching((mnemonic) => roleOfMnemonic(mnemonic) === "barrier").has(callee)) {
    const message = `two warps of one wave must wait for each other at a barrier, but ${obstacle}`;
    throw source.error(call.at, "warps-must-wait", message, `${remedy}, or use an RDNA target`);
  }
  const message = `lanes of one wave may wait for each other, but ${obstacle}: the kernel may hang or miss a partner there`;
  return source.error(call.at, "lanes-may-wait", message, remedy).diagnostic;
}
