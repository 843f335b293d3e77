// Static single assignment, built on demand: phis are placed for a location when a read of it is first looked up.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Call, Instruction, Operand, PtxFunction, Variable } from "../../ptx-frontend/index.js";
import { forEachRegister } from "../../ptx-frontend/mentions.js";
import { RegisterMap } from "../../ptx-frontend/register-map.js";
import { groupBy } from "../../support/collections.js";
import type { Block } from "../mir/function.js";
import { isParameterCopy, type Location, movesWhole, parameterIn } from "./accesses.js";

/** Just before one of a block's statements. */
export interface Point {
  readonly block: Block;
  readonly index: number;
}

export interface Definition extends Point {
  readonly kind: "definition";
  readonly location: Location;
  readonly statement: Instruction | Call;
}

export interface Phi {
  readonly kind: "phi";
  readonly location: Location;
  readonly block: Block;
}

/** A definition by an instruction that has no guard. */
export type Computed = Definition & { readonly statement: Instruction };

export type SsaValue = Definition | Phi;

/** A value, or an operand that names no location. */
export type Origin = SsaValue | Operand;

interface Placed {
  readonly definitions: ReadonlyMap<Block, readonly Definition[]>;
  readonly phis: ReadonlyMap<Block, Phi>;
}

export function endOf(block: Block): Point {
  return { block, index: block.statements.length };
}

export class Ssa {
  /** Most locations have just one. */
  private readonly byRegister = new RegisterMap<Definition | Definition[]>();
  private readonly byVariable = new Map<Variable, Definition[]>();
  private readonly placed = new Map<Location, Placed>();
  /** The parameters whose address is taken, so that any store may change them. */
  private readonly escaping = new Set<Variable>();
  private knownFrontiers: Map<Block, Block[]> | undefined;

  constructor(
    private readonly blocks: readonly Block[],
    readonly kernel: PtxFunction,
  ) {
    for (const block of blocks) {
      block.statements.forEach((statement, index) => {
        if (statement.kind === "instruction" || statement.kind === "call") this.add(statement, block, index);
      });
    }
  }

  /** None if nothing has written it, in which case lowering gives zero. */
  valueAt(location: Location, { block, index }: Point): SsaValue | undefined {
    const all = location.kind === "register" ? this.byRegister.get(location) : this.byVariable.get(location);
    if (!all) return undefined;
    if (!Array.isArray(all) && (all.block === block ? all.index < index : all.block.dominates(block))) return all;
    const { definitions, phis } = this.place(location, [all].flat());
    let value = definitions.get(block)?.findLast((each) => each.index < index) ?? phis.get(block);
    for (let at = block.dominator; at && !value; at = at.dominator) value = definitions.get(at)?.at(-1) ?? phis.get(at);
    return value;
  }

  /** By predecessor. */
  incomingOf({ location, block }: Phi): (SsaValue | undefined)[] {
    return block.predecessors.map((predecessor) => this.valueAt(location, endOf(predecessor)));
  }

  /** The values of the registers and parameters that some operands name. */
  valuesIn(operands: readonly (Operand | undefined)[], point: Point): SsaValue[] {
    const locations: Location[] = operands.flatMap((operand) => this.followed(operand) ?? []);
    for (const operand of operands) forEachRegister(operand, (register) => locations.push(register));
    return locations.flatMap((location) => this.valueAt(location, point) ?? []);
  }

  /** All that a definition's value may be made of. Under a guard, that includes the value before it. */
  inputsOf(definition: Definition): SsaValue[] {
    const { statement, location } = definition;
    const operands = statement.kind === "call" ? statement.args : statement.sources;
    const before = statement.guard && this.valueAt(location, definition);
    return this.valuesIn([statement.guard, ...operands], definition).concat(before ?? []);
  }

  /** The parameter whose contents `ld.param` reads or `st.param` writes, if they can be followed. */
  parameterOf({ mnemonic: { opcode }, sources: [address] }: Instruction): Variable | undefined {
    return opcode === "ld" || opcode === "st" ? this.followed(address) : undefined;
  }

  /** As `parameterIn`, if no address of it is about. */
  followed(operand: Operand | undefined): Variable | undefined {
    const parameter = parameterIn(operand, this.kernel);
    return parameter && !this.escaping.has(parameter) ? parameter : undefined;
  }

  /** What a definition passes on unchanged, when it runs. */
  copiedBy({ statement, location }: Definition): Operand | Variable | undefined {
    if (statement.kind === "call") {
      const [from] = isParameterCopy(statement) && statement.results[0]?.kind !== "vector" ? statement.args : [];
      return this.followed(from) ?? (from?.kind === "vector" ? undefined : from);
    }
    if (statement.mnemonic.properties.isCopy) return statement.sources[0];
    const parameter = this.parameterOf(statement);
    if (!parameter || !movesWhole(statement, parameter)) return undefined;
    const [stored] = location === parameter ? elementsOf(statement.sources[1]) : [];
    const register = stored ?? location;
    return register.kind === "register" && register.type.bits !== 8 * parameter.size
      ? undefined
      : (stored ?? parameter);
  }

  /** Seen through copies. Two operands with one origin are equal wherever one's point dominates the other's. */
  originOf(operand: Operand | Variable, point: Point): Origin | undefined {
    for (let [from, at] = [operand, point]; ;) {
      if (from.kind !== "register" && from.kind !== "variable") return from;
      const value = this.valueAt(from, at);
      const copied = value?.kind === "definition" && !value.statement.guard ? this.copiedBy(value) : undefined;
      if (!copied || value?.kind !== "definition") return value;
      [from, at] = [copied, value];
    }
  }

  /** The instruction that always gives an operand its value. */
  sourceOf(operand: Operand | undefined, point: Point): Computed | undefined {
    const origin = operand && this.originOf(operand, point);
    const isPlain = origin?.kind === "definition" && origin.statement.kind === "instruction" && !origin.statement.guard;
    return isPlain ? (origin as Computed) : undefined;
  }

  /** The low 32 bits of an operand that is always the same integer. */
  constantOf(operand: Operand | undefined, point: Point): number | undefined {
    const origin = operand && this.originOf(operand, point);
    return origin?.kind === "integer" ? Number(BigInt.asUintN(32, origin.value)) : undefined;
  }

  private add(statement: Instruction | Call, block: Block, index: number): void {
    const define = (location: Location): void => {
      const definition: Definition = { kind: "definition", location, statement, block, index };
      const known = location.kind === "register" ? this.byRegister.get(location) : this.byVariable.get(location);
      if (Array.isArray(known)) known.push(definition);
      else if (location.kind === "variable") this.byVariable.set(location, [definition]);
      else this.byRegister.set(location, known ? [known, definition] : definition);
    };
    for (const output of statement.kind === "call" ? statement.results : statement.destinations) {
      const parameter = parameterIn(output, this.kernel);
      if (parameter) define(parameter);
      else forEachRegister(output, define);
    }
    if (statement.kind === "call") return;
    const { opcode, modifiers } = statement.mnemonic;
    for (const source of statement.sources) {
      const parameter = parameterIn(source, this.kernel);
      const isAccess = source === statement.sources[0] && source.kind === "address" && modifiers.space !== undefined;
      if (parameter && isAccess && opcode === "st") define(parameter);
      else if (parameter && !(isAccess && opcode === "ld")) this.escaping.add(parameter);
    }
  }

  /** Cytron and others: a phi goes at each block of the iterated dominance frontier of the definitions. */
  private place(location: Location, all: readonly Definition[]): Placed {
    let placed = this.placed.get(location);
    if (placed) return placed;
    const definitions = groupBy(all, ({ block }) => block);
    const phis = new Map<Block, Phi>();
    const writers = new Set(definitions.keys());
    for (const writer of writers) {
      for (const block of this.frontiers.get(writer) ?? []) {
        phis.set(block, phis.get(block) ?? { kind: "phi", location, block });
        writers.add(block);
      }
    }
    this.placed.set(location, (placed = { definitions, phis }));
    return placed;
  }

  private get frontiers(): ReadonlyMap<Block, readonly Block[]> {
    if (this.knownFrontiers) return this.knownFrontiers;
    const frontiers = new Map<Block, Block[]>();
    for (const join of this.blocks.filter(({ predecessors }) => predecessors.length > 1)) {
      for (const predecessor of join.predecessors) {
        for (let at: Block | undefined = predecessor; at && at !== join.dominator; at = at.dominator) {
          const own = frontiers.get(at) ?? [];
          if (own.at(-1) === join) break;
          own.push(join);
          frontiers.set(at, own);
        }
      }
    }
    return (this.knownFrontiers = frontiers);
  }
}
