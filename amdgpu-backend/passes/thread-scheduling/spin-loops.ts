// Finds the loops in which a thread may wait for another: those that it leaves on account of something that it polls.
import { elementsOf } from "../../../ptx-frontend/ast.js";
import type { Instruction } from "../../../ptx-frontend/index.js";
import { ControlDependence } from "../../analysis/control-dependence.js";
import { type Ssa, type SsaValue } from "../../analysis/ssa.js";
import type { Point } from "../../mir/cfg.js";
import { Block, conditionsOf, endOf, Loop } from "../../mir/cfg.js";
import type { Definition, DefUse } from "../../mir/def-use.js";
import { SCHEDULING_FORMS } from "../../mir/instructions.js";
import { loopsLeft } from "../../mir/loops.js";
import type { InlinedKernel } from "./inline.js";
import { isRetryLoop } from "./retry-loops.js";

export interface SpinLoop {
  readonly loop: Loop;
  /** Whether it is a counted barrier's, at which a whole warp waits. */
  readonly isOfWholeWarp: boolean;
}

type Observer = Point & { readonly instruction: Instruction };

/**
 * Recursion is left out. A thread that waits by recursing overflows its stack if it is kept waiting, on any GPU, and
 * that fails the launch.
 */
export function findSpinLoops({ fn, recursions }: InlinedKernel, ssa: Ssa): SpinLoop[] {
  const observing = new Map(fn.blocks.map((block) => [block, observersIn(block)]));
  let control: ControlDependence | undefined;
  return fn.nodes.flatMap((loop) => {
    if (!(loop instanceof Loop) || recursions.some(({ entry }) => entry === loop.header)) return [];
    const callees = recursions.filter(({ blocks }) => blocks.has(loop.header)).flatMap(({ blocks }) => [...blocks]);
    const observers = [...loop.blocks, ...callees].flatMap((block) => observing.get(block) ?? []);
    const isFenced = observers.some(({ instruction }) => instruction.mnemonic.properties.isFence);
    if (!isFenced && !observers.some(({ instruction }) => isPoll(instruction, fn.defUse))) return [];
    if (isRetryLoop(loop, ssa)) return [];

    const deciding = definitionsDeciding(loop, ssa, (control ??= new ControlDependence(fn.nodes)));
    const polls = deciding.flatMap(({ statement }) =>
      statement.kind === "instruction" && isPoll(statement, fn.defUse) ? statement : [],
    );
    // A polled value may reach the exit through memory, where the slice cannot follow it. That is no wait if the loop
    // only takes tickets, since those change whatever other threads do.
    const mayPassOn = !observers.every((observer) => takesTicket(observer, ssa));
    if (polls.length === 0 && !(mayPassOn && deciding.some(hasHiddenInput))) return [];
    const isOfWholeWarp =
      loop.blocks.length === 1 && polls.some(({ mnemonic }) => SCHEDULING_FORMS.testRound.includes(mnemonic.form));
    return { loop, isOfWholeWarp };
  });
}

/** The instructions through which a thread may learn what another has just done. */
function observersIn(block: Block): Observer[] {
  const found: Observer[] = [];
  block.statements.forEach((instruction, index) => {
    if (instruction.kind !== "instruction") return;
    const { reads, isFence } = instruction.mnemonic.properties;
    if (reads === "coherently" || isFence) found.push({ instruction, block, index });
  });
  return found;
}

function isPoll({ mnemonic, destinations }: Instruction, defUse: DefUse): boolean {
  return (
    mnemonic.properties.reads === "coherently" && destinations.flatMap(elementsOf).some((each) => defUse.isRead(each))
  );
}

/** An atomic addition of one: repeated, it reads every value in turn. */
function takesTicket(observer: Observer, ssa: Ssa): boolean {
  const { mnemonic, sources } = observer.instruction;
  return mnemonic.modifiers.operation === "add" && ssa.constantOf(elementsOf(sources[1])[0], observer) === 1;
}

/** Whether it depends on more than its operands and the other lanes': on memory, a callee or the carry flag. */
function hasHiddenInput({ statement }: Definition): boolean {
  if (statement.kind !== "instruction") return statement.kind === "call";
  const { reads, result, convergence } = statement.mnemonic.properties;
  return reads === "weakly" || (result === "perLane" && convergence === "none");
}

/** The backward slice of the loop's exits, within the loop. */
function definitionsDeciding(loop: Loop, ssa: Ssa, control: ControlDependence): Definition[] {
  const slice = new Set<SsaValue | Block | Loop>([loop]);
  const add = (nodes: readonly (Block | Loop)[]): void =>
    nodes.filter((node) => loop.contains(node)).forEach((node) => slice.add(node));
  const read = (values: readonly (SsaValue | undefined)[], block: Block): void => {
    for (const value of values) {
      if (!value || !loop.contains(value.block)) continue;
      slice.add(value);
      add(loopsLeft(value.block, block));
    }
  };
  for (const each of slice) {
    if (each instanceof Loop) add(each.isReducible ? control.exitBranchesOf(each) : each.blocks);
    else if (each instanceof Block) read(ssa.valuesIn(conditionsOf(each), endOf(each)), each);
    else if (each.kind === "definition") read(ssa.inputsOf(each), each.block);
    else {
      read(ssa.incomingOf(each), each.block);
      add(control.choosersOf(each.block));
    }
  }
  return [...slice].filter((each) => "statement" in each);
}
