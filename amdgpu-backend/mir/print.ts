// The mid-level IR as text, for `--dump-after` and for tests. It reads like PTX, with annotations after `!`.
import { asOperand, elementsOf } from "../../ptx-frontend/ast.js";
import type { Instruction, Label, Operand, Parameter, PtxFunction } from "../../ptx-frontend/index.js";
import { ALIGNED_SUFFIX } from "../interface.js";
import type { Block } from "./cfg.js";
import type { Location } from "./def-use.js";
import type { MirFunction } from "./function.js";
import { loopsAround } from "./loops.js";
import { functionsOf, type MirProgram } from "./program.js";
import type { Operation } from "./statements.js";

export function printProgram(program: MirProgram): string {
  const print = (fn: MirFunction): string => {
    const notes = fn.source.isKernel && program.flushesSubnormals ? ["!flushes-subnormals"] : [];
    return new Printer(fn).print(fn === program.aligned ? ALIGNED_SUFFIX : "", notes);
  };
  return functionsOf(program).map(print).join("\n");
}

class Printer {
  private readonly names = new Map<Location | PtxFunction, string>();
  private readonly namesakes = new Map<string, number>();

  constructor(private readonly fn: MirFunction) {}

  print(suffix: string, notes: readonly string[]): string {
    const { source, blocks, schedule, hasWideTiles } = this.fn;
    const list = (parameters: readonly Parameter[]): string => `(${this.operands(parameters.map(asOperand))})`;
    const heading = [
      source.isKernel ? "kernel" : "function",
      ...(source.results.length > 0 ? [list(source.results)] : []),
      source.name + suffix + list(source.params),
      ...notes,
      ...(hasWideTiles ? ["!wide-tiles"] : []),
      ...(schedule ? [`!scheduled(${schedule.causes.join(", ")})`] : []),
    ];
    const body = blocks.flatMap((block) => this.block(block));
    const shared = [...(schedule?.sharedStorage ?? [])].map(
      ([register, storage]) => `  !stored-in(${this.name(register)}, ${this.name(storage)})`,
    );
    return [`${heading.join(" ")} {`, ...shared, ...body, "}\n"].join("\n");
  }

  /** A block falls into the one that is printed next, unless it says otherwise. */
  private block(block: Block): string[] {
    const { order, next, successors, statements, loop } = block;
    const lines = statements.map((statement) => this.statement(statement));
    if (next && next.order !== order + 1 && successors.length > targetCount(block)) lines.push(`bra ${labelOf(next)};`);
    if (!next) lines.push("ret;");
    const depth = loopsAround(block).length;
    const comment =
      loop?.header === block ? ` // loop of depth ${depth}${loop.isReducible ? "" : ", irreducible"}` : "";
    return [`${labelOf(block)}:${comment}`, ...lines.map((line) => `  ${line}`)];
  }

  private statement(statement: Operation): string {
    const guard = statement.guard ? `@${this.operand(statement.guard, true)} ` : "";
    const notes = statement.kind === "instruction" ? this.annotations(statement) : [];
    return [`${guard}${this.operation(statement).trimEnd()};`, ...notes].join(" ");
  }

  private operation(statement: Operation): string {
    const label = (target: { label: Label }): string => labelOf(this.fn.blockAt(target.label));
    switch (statement.kind) {
      case "instruction":
        return `${statement.mnemonic.text} ${this.operandsOf(statement)}`;
      case "branch": {
        const targets = statement.targets.map(label).join(", ");
        return statement.index ? `brx.idx ${this.operand(statement.index)}, [${targets}]` : `bra ${targets}`;
      }
      case "call": {
        const results = statement.results.length > 0 ? `(${this.operands(statement.results)}), ` : "";
        return `call ${results}${this.name(statement.callee)}, (${this.operands(statement.args)})`;
      }
      case "copy":
        return `copy ${this.operands([statement.to, statement.from])}`;
      default:
        return statement.kind;
    }
  }

  private operandsOf({ mnemonic, destinations, sources }: Instruction): string {
    const rules = [...mnemonic.destinations.slice(0, destinations.length), ...mnemonic.sources];
    const printed = [...destinations, ...sources].map((operand, index) => {
      const { optional, afterBar, type } = rules[index] ?? {};
      if (optional && operand.kind === "sink") return "";
      // PTX writes the one element of a scalar load or store without braces.
      const [first, second] = elementsOf(operand);
      return `${afterBar ? "|" : ", "}${this.operand(first && !second ? first : operand, type?.kind === "predicate")}`;
    });
    return printed.join("").slice(", ".length);
  }

  private annotations(instruction: Instruction): string[] {
    const { flushedOnUse, partners, carried, compactFactors, wholeWave, storesCopies, regrouped, pins } = this.fn;
    const [partner, tiles] = [partners?.get(instruction), carried?.get(instruction)];
    const notes = flushedOnUse?.has(instruction) ? ["!flushed-on-use"] : [];
    if (compactFactors?.has(instruction)) notes.push("!compact");
    if (wholeWave?.has(instruction)) notes.push("!whole-wave");
    if (storesCopies?.has(instruction)) notes.push("!stores-copies");
    const pinned = pins?.get(instruction);
    if (pinned) notes.push(`!pins(${this.operands(pinned)})`);
    if (partner) {
      const { b, c, instruction: second } = partner;
      const operands = [`d={${this.operands(elementsOf(second.destinations[0]))}}`, `b={${this.operands(b)}}`];
      notes.push(`!paired(${[...operands, ...(c ? [`c={${this.operands(c)}}`] : [])].join(", ")})`);
    }
    const terms = regrouped?.get(instruction);
    if (terms) notes.push(`!regrouped(${this.operands(terms.common)}; ${this.operands(terms.others)})`);
    if (terms?.hasScalarBase) notes.push("!scalar-base");
    if (tiles) notes.push(`!carried-to(${labelOf(tiles.exit)})`);
    return notes;
  }

  private operands(operands: readonly Operand[]): string {
    return operands.map((operand) => this.operand(operand)).join(", ");
  }

  private operand(operand: Operand, isPredicate = false): string {
    switch (operand.kind) {
      case "register":
        return this.name(operand);
      case "vector":
        return `{${this.operands(operand.elements)}}`;
      case "integer":
        return String(operand.value);
      case "float": {
        const digits = operand.bits.toString(16).toUpperCase();
        return operand.width === 32 ? `0f${digits.padStart(8, "0")}` : `0d${digits.padStart(16, "0")}`;
      }
      case "sink":
        return "_";
      case "special":
        return operand.component ? `${operand.name}.${operand.component}` : operand.name;
      case "symbol":
        return this.name(operand.symbol) + plus(operand.offset);
      case "address": {
        const { base, element, offset } = operand;
        const scaled = element?.index ? `+${this.name(element.index)}*${element.size}` : "";
        return base ? `[${this.name(base)}${scaled}${plus(offset)}]` : `[${offset}]`;
      }
      case "image": {
        const handles = [operand.image, operand.sampler].flatMap((handle) => (handle ? this.name(handle) : []));
        return `[${handles.join(", ")}, {${this.operands(operand.coordinates)}}]`;
      }
      case "sum":
        return this.name(operand.operand) + plus(operand.offset);
      case "negated":
        return (isPredicate ? "!" : "-") + this.operand(operand.operand);
      case "selected":
        return `${this.name(operand.operand)}.${operand.selector}`;
    }
  }

  /** Scopes, vectors, inlined copies and passes all reuse names, so later bearers of one get a number. */
  private name(named: Location | PtxFunction): string {
    let name = this.names.get(named);
    if (name === undefined) {
      const earlier = this.namesakes.get(named.name) ?? 0;
      this.namesakes.set(named.name, earlier + 1);
      this.names.set(named, (name = earlier > 0 ? `${named.name}.${earlier}` : named.name));
    }
    return name;
  }
}

function targetCount({ statements }: Block): number {
  const last = statements.at(-1);
  return last?.kind === "branch" ? last.targets.length : 0;
}

function labelOf({ order }: Block): string {
  return `bb${order}`;
}

function plus(offset: bigint): string {
  return offset === 0n ? "" : offset > 0n ? `+${offset}` : String(offset);
}
