// Where each register of a function is written and read. A register may be written many times; `analysis/ssa.ts` tells
// which of the writes a read sees.
import type { Operand, PtxFunction, Register, Variable } from "../../ptx-frontend/index.js";
import { type Block, comparePoints, type Point } from "./cfg.js";
import { forEachRead, forEachRegister, forEachWrite } from "./operands.js";
import { RegisterMap } from "./register-map.js";
import type { Operation } from "./statements.js";

/** What holds a value: a register, or the `.param` variable of a call. */
export type Location = Register | Variable;

export interface Use extends Point {
  readonly statement: Operation;
}

export interface Definition extends Use {
  readonly kind: "definition";
  readonly location: Location;
}

interface Chains {
  definitions: Definition[] | undefined;
  uses: Use[] | undefined;
  /** Whether the caller writes it, and whether the caller reads it. */
  isParameter: boolean;
  isResult: boolean;
}

const NONE: readonly never[] = [];

/** Both kinds of list are in reverse postorder, with an entry for each operand that names the register. */
export class DefUse {
  private known: RegisterMap<Chains> | undefined;

  constructor(
    private readonly source: PtxFunction,
    private readonly blocks: readonly Block[],
  ) {}

  definitionsOf(register: Register): readonly Definition[] {
    return this.chainsOf(register)?.definitions ?? NONE;
  }

  usesOf(register: Register): readonly Use[] {
    return this.chainsOf(register)?.uses ?? NONE;
  }

  /** A parameter's value counts as one write. */
  isWrittenOnce(register: Register): boolean {
    const chains = this.chainsOf(register);
    return (chains?.definitions?.length ?? 0) + Number(chains?.isParameter) === 1;
  }

  isReturned(register: Register): boolean {
    return this.chainsOf(register)?.isResult ?? false;
  }

  /** Whether anything may read what is written to a destination. */
  isRead(destination: Operand): boolean {
    if (destination.kind !== "register") return destination.kind !== "sink";
    const chains = this.chainsOf(destination);
    return chains !== undefined && (chains.uses !== undefined || chains.isResult);
  }

  /** The last write before `point` in its own block. */
  definitionInBlock(register: Register, point: Point): Definition | undefined {
    const definitions = this.definitionsOf(register);
    const count = countBefore(definitions, point);
    const last = count > 0 ? definitions[count - 1] : undefined;
    return last?.block === point.block ? last : undefined;
  }

  /** The write that a read at `point` always sees, where that shows without SSA. */
  certainDefinition(register: Register, point: Point): Definition | undefined {
    const [only] = this.isWrittenOnce(register) ? this.definitionsOf(register) : [];
    const dominating = only && only.block !== point.block && only.block.dominates(point.block) ? only : undefined;
    const definition = dominating ?? this.definitionInBlock(register, point);
    return definition?.statement.guard ? undefined : definition;
  }

  private chainsOf(register: Register): Chains | undefined {
    return (this.known ??= findChains(this.source, this.blocks)).get(register);
  }
}

/** How many entries of a list come before `point`, by binary search. */
export function countBefore(list: readonly Point[], point: Point): number {
  let low = 0;
  for (let high = list.length; low < high;) {
    const middle = (low + high) >> 1;
    if (comparePoints(list[middle] as Point, point) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function findChains({ params, results }: PtxFunction, blocks: readonly Block[]): RegisterMap<Chains> {
  const all = new RegisterMap<Chains>();
  const chainsOf = (register: Register): Chains => {
    let chains = all.get(register);
    if (!chains)
      all.set(register, (chains = { definitions: undefined, uses: undefined, isParameter: false, isResult: false }));
    return chains;
  };
  for (const param of params) forEachRegister(param, (register) => (chainsOf(register).isParameter = true));
  for (const result of results) forEachRegister(result, (register) => (chainsOf(register).isResult = true));

  // Most lists have one entry. An empty array that is pushed to would take room for seventeen.
  let here: Use;
  const read = (register: Register): void => {
    const chains = chainsOf(register);
    if (chains.uses) chains.uses.push(here);
    else chains.uses = [here];
  };
  const write = (location: Register): void => {
    const chains = chainsOf(location);
    const { statement, block, index } = here;
    const definition: Definition = { kind: "definition", location, statement, block, index };
    if (chains.definitions) chains.definitions.push(definition);
    else chains.definitions = [definition];
  };
  for (const block of blocks) {
    for (let index = 0, statement; (statement = block.statements[index]); index++) {
      here = { statement, block, index };
      forEachRead(statement, read);
      forEachWrite(statement, write);
    }
  }
  return all;
}
