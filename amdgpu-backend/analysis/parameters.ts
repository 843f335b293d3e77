// The `.param` variables through which calls pass values.
import type { Mnemonic } from "../../ptx-frontend/forms.js";
import type { Instruction, Operand, PtxFunction, Variable } from "../../ptx-frontend/index.js";
import memory from "../../ptx-frontend/instructions/memory.js";
import { typeNamed } from "../../ptx-frontend/types.js";
import { groupBy } from "../../support/collections.js";
import type { Definition } from "../mir/def-use.js";
import type { MirFunction } from "../mir/function.js";
import { destinationsOf } from "../mir/operands.js";

function isStore({ form }: Mnemonic): boolean {
  return memory.store.includes(form);
}

export function isLoadOrStore(mnemonic: Mnemonic): boolean {
  return memory.load.includes(mnemonic.form) || isStore(mnemonic);
}

/** The `.param` variable that an operand names, other than the kernel's own, which nothing can write. */
export function parameterIn(operand: Operand | undefined, kernel: PtxFunction): Variable | undefined {
  const named = operand?.kind === "symbol" ? operand.symbol : operand?.kind === "address" ? operand.base : undefined;
  return named?.kind === "variable" && named.space === "param" && !kernel.params.includes(named) ? named : undefined;
}

/** Whether `ld.param` or `st.param` moves all of a parameter, to or from one register or constant of its size. */
export function movesWhole({ mnemonic, sources: [address] }: Instruction, parameter: Variable): boolean {
  const { type, vector } = mnemonic.modifiers;
  const isAtStart = address?.kind === "address" && address.offset === 0n && !address.element;
  return isAtStart && !vector && typeNamed(type).bits === 8 * parameter.size;
}

export interface ParameterWrites {
  readonly definitions: ReadonlyMap<Variable, readonly Definition[]>;
  /** Those whose address is taken, so that any store may change them. */
  readonly escaping: ReadonlySet<Variable>;
}

export function findParameterWrites({ blocks, source: kernel }: MirFunction): ParameterWrites {
  const writes: (Definition & { readonly location: Variable })[] = [];
  const escaping = new Set<Variable>();
  for (const block of blocks) {
    block.statements.forEach((statement, index) => {
      const define = (location: Variable | undefined): unknown =>
        location && writes.push({ kind: "definition", location, statement, block, index });
      for (const destination of destinationsOf(statement)) define(parameterIn(destination, kernel));
      if (statement.kind !== "instruction") return;
      const { mnemonic, sources } = statement;
      for (const source of sources) {
        const parameter = parameterIn(source, kernel);
        if (!parameter) continue;
        const isAddress = source === sources[0] && source.kind === "address" && mnemonic.modifiers.space !== undefined;
        if (!isAddress || !isLoadOrStore(mnemonic)) escaping.add(parameter);
        else if (isStore(mnemonic)) define(parameter);
      }
    });
  }
  return { definitions: groupBy(writes, ({ location }) => location), escaping };
}
