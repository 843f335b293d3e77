// The low 32 bits of a register as a sum of multiples of unknown values, and a constant. A shared address has no other
// bits, so this tells when two lie a fixed distance apart, through whatever widths nvcc has computed them in.
import type { Instruction, Operand, Register } from "../../ptx-frontend/index.js";
import type { Point } from "../mir/cfg.js";
import type { DefUse, Definition } from "../mir/def-use.js";

/** All modulo 2^32. */
export interface Affine {
  /** Each factor, by a name that its unknown value has wherever it is used. */
  readonly terms: ReadonlyMap<string, number>;
  readonly constant: number;
}

/** How many instructions one search looks at. */
const MOST_STEPS = 64;
const MOST_TERMS = 8;
/** Whatever else these say makes no difference to the low word. */
const ON_WORDS = /^(add|sub|mul\.lo|mul\.wide|mad\.lo|mad\.wide|shl|or|mov|cvt\.[su](32|64))\.[sub](32|64)$/;

export class AffineWords {
  private readonly numbers = new Map<Register, number>();
  private readonly known = new Map<Definition, Affine>();
  private steps = 0;

  constructor(private readonly defUse: DefUse) {}

  of(register: Register, point: Point): Affine {
    this.steps = 0;
    return this.ofRegister(register, point);
  }

  private ofOperand(operand: Operand, point: Point): Affine | undefined {
    if (operand.kind === "integer") return fixed(Number(BigInt.asIntN(32, operand.value)));
    return operand.kind === "register" ? this.ofRegister(operand, point) : undefined;
  }

  private ofRegister(register: Register, point: Point): Affine {
    const write = this.defUse.certainDefinition(register, point);
    // A value that no one write gives is named by the last that may have, or else by the block that it enters.
    if (!write)
      return this.unknown(
        register,
        this.defUse.definitionInBlock(register, point) ?? { block: point.block, index: -1 },
      );
    const affine = this.known.get(write) ?? this.ofWrite(write) ?? this.unknown(register, write);
    this.known.set(write, affine);
    return affine;
  }

  private ofWrite(write: Definition): Affine | undefined {
    const { statement } = write;
    if (statement.kind !== "instruction" || !isOnWords(statement) || this.steps++ >= MOST_STEPS) return undefined;
    const operands = statement.sources.map((source) => this.ofOperand(source, write));
    const result = resultOf(statement.mnemonic.opcode, operands);
    return result && result.terms.size <= MOST_TERMS ? result : undefined;
  }

  private unknown(register: Register, { block, index }: Point): Affine {
    const number = this.numbers.get(register) ?? this.numbers.size;
    this.numbers.set(register, number);
    return { terms: new Map([[`${number} ${block.order} ${index}`, 1]]), constant: 0 };
  }
}

/** The same for two sums that differ only in their constants. */
export function keyOfTerms({ terms }: Affine): string {
  return Array.from(terms, ([name, factor]) => `${factor}*${name}`)
    .sort()
    .join();
}

function isOnWords({ mnemonic, destinations }: Instruction): boolean {
  return ON_WORDS.test(mnemonic.text) && destinations[0]?.kind === "register";
}

function resultOf(opcode: string, operands: readonly (Affine | undefined)[]): Affine | undefined {
  const [a, b, c] = operands;
  if (!a || operands.includes(undefined)) return undefined;
  if (!b) return a;
  if (opcode === "add" || opcode === "sub") return plus(a, times(b, opcode === "add" ? 1 : -1));
  if (b.terms.size > 0) return undefined;
  const { constant } = b;
  if (opcode === "shl") return times(a, constant >>> 0 < 32 ? 1 << constant : 0);
  if (opcode !== "or") return plus(times(a, constant), c ?? fixed(0));
  const isBelowTerms = [...a.terms.values()].every((factor) => constant >>> 0 < (factor & -factor) >>> 0);
  return isBelowTerms ? { terms: a.terms, constant: a.constant | constant } : undefined;
}

function fixed(constant: number): Affine {
  return { terms: new Map(), constant };
}

function times({ terms, constant }: Affine, by: number): Affine {
  const scaled = Array.from(terms, ([name, factor]) => [name, Math.imul(factor, by)] as const);
  return { terms: new Map(scaled), constant: Math.imul(constant, by) };
}

function plus(a: Affine, b: Affine): Affine {
  const terms = new Map(a.terms);
  for (const [name, factor] of b.terms) terms.set(name, (factor + (terms.get(name) ?? 0)) | 0);
  return { terms, constant: (a.constant + b.constant) | 0 };
}
