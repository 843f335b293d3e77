import { SINK } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import type { Definitions } from "./definitions.js";
import { integer, newRegister, type Listing } from "./listing.js";

/** Instructions of one kind, as the single instruction that the dispatcher runs for the lanes that have come to any. */
export class Rendezvous {
  readonly instruction: Instruction;

  /** Operands pass through registers, but for a constant that all the sites agree on. */
  constructor(sites: readonly [Instruction, ...Instruction[]], definitions: Definitions) {
    const [first] = sites;
    const { mnemonic } = first;
    const sources = mnemonic.sources.map(({ type }, index): Operand => {
      const values = new Set(
        sites.map(({ sources }) => (sources[index] === SINK ? SINK : definitions.constantOf(sources[index]))),
      );
      const [only] = values;
      if (values.size > 1 || only === undefined || type?.bits !== 32) return newRegister(type?.name ?? "");
      return typeof only === "number" ? integer(only) : only;
    });
    const destinations = mnemonic.destinations.map(({ type }, index) =>
      sites.some((site) => site.destinations[index]?.kind === "register") ? newRegister(type?.name ?? "") : SINK,
    );
    this.instruction = { ...first, sources, destinations };
  }

  /** An operand that a site leaves out is zero. */
  bringOperands(code: Listing, site: Instruction): void {
    this.instruction.sources.forEach((shared, index) => {
      const own = site.sources[index] ?? SINK;
      if (shared.kind === "register") code.copy(shared, own === SINK ? 0 : own);
    });
  }

  takeResults(code: Listing, site: Instruction): void {
    site.destinations.forEach((own, index) => {
      if (own.kind === "register") code.copy(own, this.instruction.destinations[index] as Register);
    });
  }
}
