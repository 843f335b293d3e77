// Which of a kernel's barriers the hardware's one barrier can serve.
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import synchronization from "../../ptx-frontend/instructions/synchronization.js";
import type { CallGraph } from "../lowering/call-graph.js";

interface BarrierUse {
  readonly reduces: boolean;
  readonly counts: boolean;
  /** The ids at which barriers with a count and without one may pair. */
  readonly countedIds: ReadonlySet<bigint> | "all";
}

const uses = new WeakMap<CallGraph, BarrierUse>();

export function barrierUse(graph: CallGraph): BarrierUse {
  let use = uses.get(graph);
  if (!use) uses.set(graph, (use = findUse(graph)));
  return use;
}

/** A barrier without a count is the hardware's, unless it may pair with one that has a count. */
export function isCounted(graph: CallGraph, barrier: Instruction): boolean {
  const [{ countedIds }, [id]] = [barrierUse(graph), barrier.sources];
  return hasCount(barrier) || countedIds === "all" || (id?.kind === "integer" && countedIds.has(id.value));
}

function hasCount({ sources: [, count] }: Instruction): boolean {
  return count?.kind !== "sink";
}

function findUse(graph: CallGraph): BarrierUse {
  const barriers: Instruction[] = [];
  const spellings = [...graph.mnemonics].filter(({ form }) => synchronization.barrier.includes(form));
  if (spellings.length > 0)
    graph.forEachInstruction((each) => spellings.includes(each.mnemonic) && barriers.push(each));
  const reduces = barriers.some(({ mnemonic }) => mnemonic.modifiers.reduction);
  const counted = barriers.filter(hasCount);
  if (counted.length === 0) return { reduces, counts: false, countedIds: new Set() };

  const constants = constantRegisters(graph);
  const idOf = ({ sources: [id] }: Instruction): bigint | undefined =>
    id?.kind === "integer" ? id.value : constants.get(id);
  // A wait with a computed id and a count is taken for a part of the block's: docs/scheduling.md gives the reason.
  const mayBeAny = (barrier: Instruction): boolean =>
    hasCount(barrier)
      ? barrier.mnemonic.modifiers.action === "arrive" && idOf(barrier) === undefined
      : barrier.sources[0]?.kind !== "integer";
  const countedIds = barriers.some(mayBeAny) ? "all" : new Set(counted.flatMap((barrier) => idOf(barrier) ?? []));
  return { reduces, counts: true, countedIds };
}

/** Inline assembly gets its constants in registers. */
function constantRegisters(graph: CallGraph): Map<Operand | undefined, bigint> {
  const constants = new Map<Operand | undefined, bigint>();
  graph.forEachInstruction(({ mnemonic, destinations: [to], sources: [from] }) => {
    if (mnemonic.properties.isCopy && to?.kind === "register" && to.writes === 1 && from?.kind === "integer")
      constants.set(to, from.value);
  });
  return constants;
}
