// Where the lanes that stop at some sites wait for their partners.
import { SINK } from "../../../ptx-frontend/ast.js";
import type { Instruction, Operand, Register, Statement } from "../../../ptx-frontend/index.js";
import { groupBy } from "../../analysis/grouping.js";
import type { Ssa } from "../../analysis/ssa.js";
import { integer, newRegister, type Builder } from "./builder.js";
import type { Hazards } from "./hazards.js";
import { kindOf, maskOf, type Site } from "./sites.js";

export interface Rendezvous {
  /** Whether it takes the whole wave, and not the lanes of `mask`. */
  readonly isBarrier: boolean;
  readonly mask: Operand;
  /** What the dispatcher runs for the lanes that have met, unless each goes on to its own instruction. */
  readonly instruction: Instruction | undefined;
  /** The registers through which operands pass. */
  readonly registers: readonly Register[];
  /** Writes what takes a site's place before the stop, and after it. */
  arrive(code: Builder, site: Instruction): void;
  depart(code: Builder, site: Instruction): void;
}

/** By the instructions of the sites. Those of one kind that may pair across sites share one. */
export function planRendezvous(sites: readonly Site[], hazards: Hazards, ssa: Ssa): Map<Statement, Rendezvous> {
  const mayPair = (site: Site): boolean => hazards.isApart(site) || site.instruction.mnemonic.properties.isBarrier;
  const groups = groupBy(sites, (site) => (mayPair(site) ? kindOf(site.instruction) : site));
  return new Map(
    [...groups.values()].flatMap((group) => {
      const rendezvous = group.length > 1 ? across(group, ssa) : inPlace(group[0]);
      return group.map(({ instruction }) => [instruction, rendezvous] as const);
    }),
  );
}

function inPlace({ instruction, members }: Site): Rendezvous {
  const mask = members === undefined ? newRegister("b32") : integer(members);
  return {
    isBarrier: instruction.mnemonic.properties.isBarrier,
    mask,
    instruction: undefined,
    registers: mask.kind === "register" ? [mask] : [],
    arrive: (code, site) => mask.kind === "register" && code.copy(mask, maskOf(site)),
    depart: (code, site) => code.keep(site),
  };
}

/** One instruction stands for all the sites. Operands pass through registers, but for a constant that they agree on. */
function across(sites: readonly [Site, ...Site[]], ssa: Ssa): Rendezvous {
  const [{ instruction: first }] = sites;
  const sources = first.mnemonic.sources.map(({ type }, index): Operand => {
    const [only, ...others] = new Set(
      sites.map((site) => {
        const operand = site.instruction.sources[index];
        return operand === SINK ? SINK : ssa.constantOf(operand, site);
      }),
    );
    if (others.length > 0 || only === undefined || type?.bits !== 32) return newRegister(type?.name ?? "");
    return typeof only === "number" ? integer(only) : only;
  });
  const destinations = first.mnemonic.destinations.map(({ type }, index) =>
    sites.some(({ instruction }) => instruction.destinations[index]?.kind === "register")
      ? newRegister(type?.name ?? "")
      : SINK,
  );
  const instruction = { ...first, sources, destinations };
  return {
    isBarrier: first.mnemonic.properties.isBarrier,
    mask: maskOf(instruction),
    instruction,
    registers: [...sources, ...destinations].filter((operand) => operand.kind === "register"),
    arrive: (code, site) =>
      sources.forEach((shared, index) => {
        // An operand that a site leaves out is zero.
        const own = site.sources[index] ?? SINK;
        if (shared.kind === "register") code.copy(shared, own === SINK ? 0 : own);
      }),
    depart: (code, site) =>
      site.destinations.forEach((own, index) => {
        if (own.kind === "register") code.copy(own, destinations[index] as Register);
      }),
  };
}
