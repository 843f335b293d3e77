// Static single assignment, built on demand: phis are placed for a location when a read of it is first looked up.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Operand, PtxFunction, Variable } from "../../ptx-frontend/index.js";
import { groupBy } from "../../support/collections.js";
import type { Block, Point } from "../mir/cfg.js";
import { endOf } from "../mir/cfg.js";
import type { Definition, Location } from "../mir/def-use.js";
import type { MirFunction } from "../mir/function.js";
import { forEachRegister, sourcesOf } from "../mir/operands.js";
import type { ParameterWrites } from "./parameters.js";
import { findParameterWrites, isLoadOrStore, movesWhole, parameterIn } from "./parameters.js";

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

export class Ssa {
  readonly kernel: PtxFunction;
  private readonly placed = new Map<Location, Placed>();
  private knownParameters: ParameterWrites | undefined;
  private knownFrontiers: Map<Block, Block[]> | undefined;

  constructor(private readonly fn: MirFunction) {
    this.kernel = fn.source;
  }

  /** None if nothing has written it, in which case lowering gives zero. */
  valueAt(location: Location, { block, index }: Point): SsaValue | undefined {
    const all =
      location.kind === "register" ? this.fn.defUse.definitionsOf(location) : this.parameters.definitions.get(location);
    const first = all?.at(0);
    if (!all || !first) return undefined;
    if (all.length === 1 && (first.block === block ? first.index < index : first.block.dominates(block))) return first;
    const { definitions, phis } = this.place(location, all);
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
    const before = statement.guard && this.valueAt(location, definition);
    return this.valuesIn([statement.guard, ...sourcesOf(statement)], definition).concat(before ?? []);
  }

  /** The parameter whose contents `ld.param` reads or `st.param` writes, if they can be followed. */
  parameterOf({ mnemonic, sources: [address] }: Instruction): Variable | undefined {
    return isLoadOrStore(mnemonic) ? this.followed(address) : undefined;
  }

  /** As `parameterIn`, if no address of it is about. */
  followed(operand: Operand | undefined): Variable | undefined {
    const parameter = parameterIn(operand, this.kernel);
    return parameter && !this.parameters.escaping.has(parameter) ? parameter : undefined;
  }

  /** What a definition passes on unchanged, when it runs. */
  copiedBy({ statement, location }: Definition): Operand | Variable | undefined {
    if (statement.kind === "copy") {
      const { to, from } = statement;
      return to.kind === "vector" || from.kind === "vector" ? undefined : (this.followed(from) ?? from);
    }
    if (statement.kind !== "instruction") return undefined;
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

  private get parameters(): ParameterWrites {
    return (this.knownParameters ??= findParameterWrites(this.fn));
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
    for (const join of this.fn.blocks.filter(({ predecessors }) => predecessors.length > 1)) {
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
