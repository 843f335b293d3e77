// Where values come from, without regard to the order of statements.
import { elementsOf } from "../../ptx-frontend/ast.js";
import type { Call, Instruction, Operand, Register, Variable } from "../../ptx-frontend/index.js";
import { commonDominator, type Block } from "../lowering/flow-graph.js";
import { isParameterCopy } from "./forms.js";

/** A register, or a parameter of a call. */
export type Place = Register | Variable;

export interface Definition {
  readonly step: Instruction | Call;
  readonly block: Block;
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
  private readonly byPlace = new Map<Place, Definition[]>();

  constructor(blocks: Iterable<Block>) {
    for (const block of blocks) {
      for (const step of block.statements) {
        if (step.kind !== "instruction" && step.kind !== "call") continue;
        const definition = this.constantCopiedBy(step, block) ?? { step, block };
        for (const output of outputsOf(step)) {
          if (output.kind === "register") this.add(output, definition);
          else for (const place of placesIn(output)) this.add(place, definition);
        }
      }
    }
  }

  of(place: Place): readonly Definition[] {
    return this.byPlace.get(place) ?? [];
  }

  /** Only a fork that this block dominates can choose between a place's definitions. */
  scopeOf(place: Place): Block {
    return this.of(place)
      .map(({ block }) => block)
      .reduce(commonDominator);
  }

  /** The operand or the one instruction that gives an operand its value, seen through copies. */
  originOf(operand: Operand): Operand | Instruction {
    const seen = new Set([operand]);
    let origin = operand;
    for (origin of seen) {
      if (origin.kind === "sum" || origin.kind === "negated" || origin.kind === "selected") break;
      const [only, other] = placesIn(origin).flatMap((place) => this.of(place));
      if (!only || other || only.step.guard) break;
      const copied = copiedBy(only.step);
      if (copied) seen.add(copied);
      else if (only.step.kind === "instruction") return only.step;
    }
    return origin;
  }

  /** The low 32 bits of an operand that is always the same integer. */
  constantOf(operand: Operand | undefined): number | undefined {
    const origin = operand && this.originOf(operand);
    return origin?.kind === "integer" ? Number(BigInt.asUintN(32, origin.value)) : undefined;
  }

  /** The same for two operands that are sure to be equal within a block. Undefined if nothing is sure. */
  identityOf(operand: Operand): Operand | number | undefined {
    return this.constantOf(operand) ?? (operand.kind === "register" && operand.writes === 1 ? operand : undefined);
  }

  /** nvcc starts one counter from a constant that it has just put in another variable, which may go on to diverge. */
  private constantCopiedBy(step: Definition["step"], block: Block): Definition | undefined {
    const source = step.kind === "instruction" && step.mnemonic.opcode === "mov" && !step.guard && step.sources[0];
    const latest = source && source.kind === "register" ? this.of(source).at(-1) : undefined;
    return latest?.block === block && !latest.step.guard && copiedBy(latest.step)?.kind === "integer"
      ? latest
      : undefined;
  }

  private add(place: Place, definition: Definition): void {
    const known = this.byPlace.get(place);
    if (known) known.push(definition);
    else this.byPlace.set(place, [definition]);
  }
}
