// Where values come from.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Call, Instruction, Operand, Register, Variable } from "../../ptx-frontend/index.js";
import { RegisterMap } from "../../ptx-frontend/register-map.js";
import type { Block } from "../lowering/flow-graph.js";
import { isParameterCopy } from "./forms.js";
import { groupBy } from "./grouping.js";

/** Past these an answer may name too many definitions, which keeps the time for all answers linear. */
const MOST_DEFINITIONS = 64;
const LONGEST_WALK = 256;

/** A register, or a parameter of a call. */
export type Place = Register | Variable;

/** Just before one of a block's statements. */
export interface Position {
  readonly block: Block;
  readonly index: number;
}

export interface Definition extends Position {
  readonly step: Instruction | Call;
}

export function endOf(block: Block): Position {
  return { block, index: block.statements.length };
}

/** The places that an operand names. An address names its own parts, and not the memory that it points to. */
export function placesIn(operand: Operand | undefined): Place[] {
  switch (operand?.kind) {
    case "register":
      return [operand];
    case "vector":
      return operand.elements.flatMap(placesIn);
    case "symbol":
      return operand.symbol.kind === "variable" ? [operand.symbol] : [];
    case "address":
      return [operand.base, operand.element?.index].filter((place) => place !== undefined);
    case "image":
      return [operand.image, ...operand.coordinates.flatMap(placesIn)];
    case "sum":
    case "selected":
    case "negated":
      return placesIn(operand.operand);
    default:
      return [];
  }
}

function accessesParameter({ mnemonic: { opcode, modifiers } }: Instruction): boolean {
  return (opcode === "ld" || opcode === "st") && modifiers.space?.startsWith("param") === true;
}

export function inputsOf(step: Definition["step"]): readonly Operand[] {
  if (step.kind === "call") return step.args;
  return step.mnemonic.opcode === "st" ? step.sources.slice(1) : step.sources;
}

function outputsOf(step: Definition["step"]): readonly Operand[] {
  if (step.kind === "call") return step.results;
  return step.mnemonic.opcode === "st" && accessesParameter(step) ? step.sources.slice(0, 1) : step.destinations;
}

/** What a step passes on unchanged. */
export function copiedBy(step: Definition["step"]): Operand | undefined {
  if (step.kind === "call") return isParameterCopy(step) ? step.args[0] : undefined;
  if (step.mnemonic.opcode !== "mov" && !accessesParameter(step)) return undefined;
  const [from, ...others] = elementsOf(inputsOf(step)[0]);
  return others.length === 0 && elementsOf(outputsOf(step)[0]).length === 1 ? from : undefined;
}

export class Definitions {
  /** Most places have just one. */
  private readonly byRegister = new RegisterMap<Definition | Definition[]>();
  private readonly byVariable = new Map<Variable, Definition[]>();
  private readonly atEntries = new Map<Place, Map<Block, readonly Definition[]>>();

  constructor(blocks: Iterable<Block>) {
    for (const block of blocks) {
      block.statements.forEach((step, index) => {
        if (step.kind !== "instruction" && step.kind !== "call") return;
        for (const output of outputsOf(step)) this.add(output, { step, block, index });
      });
    }
  }

  of(place: Place): readonly Definition[] {
    const known = (place.kind === "register" ? this.byRegister.get(place) : this.byVariable.get(place)) ?? [];
    return Array.isArray(known) ? known : [known];
  }

  /** Those whose value the place may hold at `position`. nvcc gives unrelated values one register. */
  reaching(place: Place, { block, index }: Position): readonly Definition[] {
    const all = this.of(place);
    // A parameter is written piece by piece.
    if (all.length < 2 || all.length > MOST_DEFINITIONS || place.kind === "variable") return all;
    const own = lastWrites(all.filter((each) => each.block === block && each.index < index));
    if (own.length === 0) return this.atEntry(place, block);
    return own[0]?.step.guard ? [...this.atEntry(place, block), ...own] : own;
  }

  /** The operand or the one instruction that gives an operand its value, seen through copies. */
  originOf(operand: Operand, position?: Position): Operand | Definition {
    const seen = new Set<Definition>();
    for (let [value, at] = [operand, position]; ;) {
      const [place] = /^(?:register|symbol|address)$/.test(value.kind) ? placesIn(value) : [];
      const [only, other] = place ? (at ? this.reaching(place, at) : this.of(place)) : [];
      if (!only || other || only.step.guard || seen.has(only)) return value;
      const copied = copiedBy(only.step);
      if (!copied) return only;
      seen.add(only);
      [value, at] = [copied, only];
    }
  }

  /** The low 32 bits of an operand that is always the same integer. */
  constantOf(operand: Operand | undefined, position?: Position): number | undefined {
    const origin = operand && this.originOf(operand, position);
    return origin && "kind" in origin && origin.kind === "integer"
      ? Number(BigInt.asUintN(32, origin.value))
      : undefined;
  }

  /** The same for two operands that are sure to be equal within a block. Undefined if nothing is sure. */
  identityOf(operand: Operand): Operand | number | undefined {
    return this.constantOf(operand) ?? (operand.kind === "register" && operand.writes === 1 ? operand : undefined);
  }

  private atEntry(place: Place, start: Block): readonly Definition[] {
    const known = this.atEntries.get(place) ?? new Map<Block, readonly Definition[]>();
    const answered = known.get(start);
    if (answered) return answered;
    const byBlock = groupBy(this.of(place), ({ block }) => block);
    const found = new Set<Definition>();
    const entered = new Set([start]);
    for (const block of entered) {
      const earlier = known.get(block);
      for (const each of earlier ?? []) found.add(each);
      for (const predecessor of earlier ? [] : block.predecessors) {
        const own = lastWrites(byBlock.get(predecessor) ?? []);
        for (const each of own) found.add(each);
        if (!own[0] || own[0].step.guard) entered.add(predecessor);
      }
    }
    const answer = [...found];
    for (const block of entered.size > LONGEST_WALK ? entered : [start])
      if (!known.has(block)) known.set(block, answer);
    this.atEntries.set(place, known);
    return answer;
  }

  private add(output: Operand, definition: Definition): void {
    if (output.kind === "register") this.addTo(output, definition);
    else if (output.kind === "vector") for (const element of output.elements) this.add(element, definition);
    else for (const place of placesIn(output)) this.addTo(place, definition);
  }

  private addTo(place: Place, definition: Definition): void {
    const known = place.kind === "register" ? this.byRegister.get(place) : this.byVariable.get(place);
    if (Array.isArray(known)) known.push(definition);
    else if (place.kind === "variable") this.byVariable.set(place, [definition]);
    else this.byRegister.set(place, known && place.writes !== 1 ? [known, definition] : definition);
  }
}

/** Of some in one block, the last that is not guarded and those after it. */
function lastWrites(definitions: readonly Definition[]): readonly Definition[] {
  const certain = definitions.findLastIndex(({ step }) => !step.guard);
  return definitions.slice(Math.max(certain, 0));
}
