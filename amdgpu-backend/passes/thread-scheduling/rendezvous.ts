// A rendezvous is where the lanes that have stopped at one or more collectives wait for their partners.
import { SINK } from "../../../ptx-frontend/ast.js";
import type { Instruction, Operand, Register } from "../../../ptx-frontend/index.js";
import { groupBy } from "../../../support/collections.js";
import type { Ssa } from "../../analysis/ssa.js";
import { copyOf, integer, type MirBuilder, newRegister } from "../../mir/builder.js";
import type { MirStatement } from "../../mir/statements.js";
import { type Collective, kindOf, maskOf } from "./collectives.js";
import type { Hazards } from "./hazards.js";

export interface Rendezvous {
  /** Whether it takes the whole wave, and not the lanes of `mask`. */
  readonly isBarrier: boolean;
  readonly mask: Operand;
  /**
   * Whether lanes go on without the others after a while. An instruction that declares no properties may be a
   * collective, or the very store that the others are spinning for.
   */
  readonly isBounded: boolean;
  /** What the dispatcher runs for the lanes that have all come, unless each goes on to its own instruction. */
  readonly instruction: Instruction | undefined;
  /** The registers through which operands pass. */
  readonly registers: readonly Register[];
  /** These write what replaces the collective: one before the stop, and the other after it. */
  arrive(code: MirBuilder, collective: Instruction): void;
  depart(code: MirBuilder, collective: Instruction): void;
}

/** For each collective, its rendezvous. Those of one kind share one, if lanes may pair across them. */
export function planRendezvous(
  collectives: readonly Collective[],
  hazards: Hazards,
  ssa: Ssa,
): Map<MirStatement, Rendezvous> {
  const mayPair = (collective: Collective): boolean =>
    hazards.isApart(collective) || collective.instruction.mnemonic.properties.isBarrier;
  const groups = groupBy(collectives, (collective) =>
    mayPair(collective) ? kindOf(collective.instruction) : collective,
  );
  return new Map(
    [...groups.values()].flatMap((group) => {
      const rendezvous = group.length > 1 ? across(group, ssa) : inPlace(group[0]);
      return group.map(({ instruction }) => [instruction, rendezvous] as const);
    }),
  );
}

function inPlace({ instruction, members }: Collective): Rendezvous {
  const mask = members === undefined ? newRegister("b32") : integer(members);
  const { isBarrier, convergence, reads, writesMemory } = instruction.mnemonic.properties;
  return {
    isBarrier,
    mask,
    isBounded: convergence === "implicit" && (writesMemory || reads === "coherently"),
    instruction: undefined,
    registers: mask.kind === "register" ? [mask] : [],
    arrive: (code, collective) => mask.kind === "register" && code.copy(mask, maskOf(collective)),
    depart: (code, collective) => code.keep(collective),
  };
}

/**
 * One instruction stands for all the collectives. Operands pass through registers, but for a constant that they agree
 * on.
 */
function across(collectives: readonly [Collective, ...Collective[]], ssa: Ssa): Rendezvous {
  const [{ instruction: first }] = collectives;
  const sources = first.mnemonic.sources.map(({ type }, index): Operand => {
    const [only, ...others] = new Set(
      collectives.map((collective) => {
        const operand = collective.instruction.sources[index];
        return operand === SINK ? SINK : ssa.constantOf(operand, collective);
      }),
    );
    if (others.length > 0 || only === undefined || type?.bits !== 32) return newRegister(type?.name ?? "");
    return typeof only === "number" ? integer(only) : only;
  });
  const destinations = first.mnemonic.destinations.map(({ type }, index) =>
    collectives.some(({ instruction }) => instruction.destinations[index]?.kind === "register")
      ? newRegister(type?.name ?? "")
      : SINK,
  );
  const instruction = copyOf(first, { sources, destinations });
  return {
    isBarrier: first.mnemonic.properties.isBarrier,
    mask: maskOf(instruction),
    isBounded: false,
    instruction,
    registers: [...sources, ...destinations].filter((operand) => operand.kind === "register"),
    arrive: (code, collective) =>
      sources.forEach((shared, index) => {
        // An operand that one of them leaves out is zero.
        const own = collective.sources[index] ?? SINK;
        if (shared.kind === "register") code.copy(shared, own === SINK ? 0 : own);
      }),
    depart: (code, collective) =>
      collective.destinations.forEach((own, index) => {
        if (own.kind === "register") code.copy(own, destinations[index] as Register);
      }),
  };
}
