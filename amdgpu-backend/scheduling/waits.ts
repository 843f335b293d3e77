// Finds the loops in which a thread may wait for another: those that it leaves on account of something that it polls.
import type { Instruction, Operand } from "../../ptx-frontend/index.js";
import type { Block } from "../lowering/flow-graph.js";
import type { Loop } from "../lowering/loops.js";
import { conditionsOf, forksOf, type Control } from "./control.js";
import { copiedBy, endOf, inputsOf, placesIn, type Definition, type Definitions, type Place } from "./definitions.js";

/** The blocks of the polls that decide when `loop` ends. `counts` says which instructions can be polls. */
export function awaitedPolls(
  loop: Loop,
  counts: (instruction: Instruction) => boolean,
  control: Control,
  definitions: Definitions,
): Block[] {
  if (isRetryLoop(loop, definitions)) return [];
  const { blocks } = loop;
  const mayPoll = (each: Instruction): boolean => counts(each) && !mergesAlongPath(each, blocks, definitions);
  const places = new Set<Place>();
  const forks = new Set<Block>();
  const read = (operands: readonly Operand[]): void => operands.flatMap(placesIn).forEach((each) => places.add(each));
  const decideBy = (some: readonly Block[]): void => {
    for (const fork of some) {
      forks.add(fork);
      read(conditionsOf(fork));
    }
  };
  const decidersOf = (some: readonly Block[]): Block[] =>
    forksOf(control.enclosing(some, (fork) => blocks.has(fork) && !forks.has(fork)));

  const exits = [...blocks].filter(({ successors }) => successors.some((each) => !blocks.has(each)));
  decideBy([...exits, ...decidersOf(exits)]);
  const polls: Block[] = [];
  let readsStack = false;
  for (const place of places) {
    const all = definitions.of(place);
    for (const { step, block } of all.filter((each) => blocks.has(each.block))) {
      if (step.kind === "instruction" && mayPoll(step)) polls.push(block);
      read([...inputsOf(step), ...(step.guard ? [step.guard] : [])]);
      if (all.length > 1) decideBy(decidersOf([block]));
      readsStack ||= mayReadStack(step);
    }
  }
  // What is read from the stack may have been polled anywhere in the loop.
  return readsStack ? pollsIn(blocks, mayPoll) : polls;
}

/** An atomic minimum or maximum of a variable, at an address that moves on, as in a union-find. No lock is made of that. */
function mergesAlongPath(
  { mnemonic, sources }: Instruction,
  loop: ReadonlySet<Block>,
  definitions: Definitions,
): boolean {
  const { operation } = mnemonic.modifiers;
  const [address, value] = sources;
  if ((operation !== "min" && operation !== "max") || placesIn(value).length === 0) return false;
  return placesIn(address).some((place) => definitions.of(place).some(({ block }) => loop.has(block)));
}

function mayReadStack(step: Definition["step"]): boolean {
  if (step.kind !== "instruction" || step.mnemonic.opcode !== "ld") return false;
  return (step.mnemonic.modifiers.space ?? "local") === "local";
}

function pollsIn(blocks: Iterable<Block>, mayPoll: (instruction: Instruction) => boolean): Block[] {
  return [...blocks].filter(({ statements }) =>
    statements.some((each) => each.kind === "instruction" && mayPoll(each)),
  );
}

/**
 * Whether each round but the last has a compare-and-swap fail, which expected what the thread last saw there. That takes
 * another thread's success, so nobody waits.
 */
function isRetryLoop({ header, blocks }: Loop, definitions: Definitions): boolean {
  const reached = new Set([header]);
  for (const block of reached) {
    const failure = afterFailedSwap(block, blocks, definitions);
    for (const successor of block.successors) {
      if (successor === failure || !blocks.has(successor)) continue;
      if (successor === header) return false;
      reached.add(successor);
    }
  }
  return true;
}

/** Where `block` goes when such a compare-and-swap has failed, if it ends in that test. */
function afterFailedSwap(block: Block, loop: ReadonlySet<Block>, definitions: Definitions): Block | undefined {
  const [guard, index] = conditionsOf(block);
  const origin =
    guard && !index && definitions.originOf(guard.kind === "negated" ? guard.operand : guard, endOf(block));
  const test = origin && "step" in origin ? origin.step : undefined;
  if (!guard || test?.kind !== "instruction") return undefined;
  const [, comparison] = /^setp\.(eq|ne)\.[bus]\d+$/.exec(test.mnemonic.text) ?? [];
  const [a, b] = test.sources;
  if (!comparison || !a || !b) return undefined;
  const sourcesOf = (operand: Operand): Set<Instruction | undefined> => makersInLoop(operand, loop, definitions);
  const comparesOutcome = (found: Operand, expected: Operand): boolean => {
    const [swap, ...others] = sourcesOf(found);
    const given = swap?.mnemonic.modifiers.cas && swap.sources[1];
    if (!given || others.length > 0) return false;
    const [seen, compared] = [sourcesOf(given), sourcesOf(expected)];
    const isSeen = (maker: Instruction | undefined): boolean =>
      maker !== undefined && compared.has(maker) && isSameAddress(maker.sources[0], swap.sources[0]);
    return seen.size > 0 && [...seen].every(isSeen);
  };
  if (!comparesOutcome(a, b) && !comparesOutcome(b, a)) return undefined;
  const [taken, passed] = block.successors;
  return (comparison === "ne") === (guard.kind !== "negated") ? taken : passed;
}

function isSameAddress(a: Operand | undefined, b: Operand | undefined): boolean {
  return a?.kind === "address" && b?.kind === "address" && a.base === b.base && a.offset === b.offset;
}

/** The instructions of the loop whose results an operand may hold. Undefined stands for anything else set there. */
function makersInLoop(
  operand: Operand,
  loop: ReadonlySet<Block>,
  definitions: Definitions,
): Set<Instruction | undefined> {
  const makers = new Set<Instruction | undefined>();
  const places = new Set(placesIn(operand));
  for (const place of places) {
    for (const { step } of definitions.of(place).filter(({ block }) => loop.has(block))) {
      const copied = copiedBy(step);
      const [source] = placesIn(copied);
      if (source && copied?.kind !== "sum") places.add(source);
      else makers.add(step.kind === "instruction" ? step : undefined);
    }
  }
  return makers;
}
