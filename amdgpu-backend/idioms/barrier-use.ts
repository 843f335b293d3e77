// Which of a kernel's barriers the hardware's one barrier can serve.
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction } from "../../ptx-frontend/index.js";
import synchronization from "../../ptx-frontend/instructions/synchronization.js";
import type { CallGraph } from "../lowering/call-graph.js";

interface BarrierUse {
  readonly reduces: boolean;
  readonly counts: boolean;
  /** Those that are written as constants beside a count. */
  readonly countedIds: ReadonlySet<bigint>;
}

const uses = new WeakMap<CallGraph, BarrierUse>();

export function barrierUse(graph: CallGraph): BarrierUse {
  let use = uses.get(graph);
  if (!use) {
    const barriers: Instruction[] = [];
    const isBarrier = ({ form }: Mnemonic): boolean => synchronization.barrier.includes(form);
    const spellings = [...graph.mnemonics].filter(isBarrier);
    if (spellings.length > 0)
      graph.forEachInstruction((each) => spellings.includes(each.mnemonic) && barriers.push(each));
    const counted = barriers.filter(({ sources }) => sources[1]?.kind !== "sink");
    const countedIds = new Set(counted.flatMap(({ sources: [id] }) => (id?.kind === "integer" ? id.value : [])));
    const reduces = barriers.some(({ mnemonic }) => mnemonic.modifiers.reduction);
    uses.set(graph, (use = { reduces, counts: counted.length > 0, countedIds }));
  }
  return use;
}

/** A barrier without a count is the hardware's, unless it may pair with one that has a count. */
export function isCounted(graph: CallGraph, { sources: [id, count] }: Instruction, knownId?: bigint): boolean {
  return (
    count?.kind !== "sink" || barrierUse(graph).countedIds.has(id?.kind === "integer" ? id.value : (knownId ?? -1n))
  );
}
