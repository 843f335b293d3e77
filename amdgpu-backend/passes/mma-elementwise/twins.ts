// Finds the element-wise work on the sums of a block's products. A lane has sums of two rows, and a program does the same
// to both. Two such instructions are twins. They give the same results in any layout that mixes only those two rows.
import type { Instruction, Operand, Register } from "../../../ptx-frontend/index.js";
import { at } from "../../../support/collections.js";
import { type Product, sumsOf } from "../../analysis/matrix-products.js";
import type { Ssa } from "../../analysis/ssa.js";
import type { Block, Point } from "../../mir/cfg.js";
import { countBefore, type DefUse, type Definition, type Use } from "../../mir/def-use.js";
import { isArithmetic } from "../../mir/hoisting.js";
import { isZeroConstant } from "../../mir/operands.js";
import type { Operation } from "../../mir/statements.js";

/** A write in the block, or a register as it is when the block starts. */
export type BlockValue = Definition | Register;

/** The first is for the upper row. */
export type Pair<T> = readonly [T, T];

export type Twin = Definition & { readonly statement: Instruction; readonly location: Register };

export interface Twins {
  readonly members: Pair<Twin>;
  /** Those of their operands that are registers. */
  readonly sources: readonly Pair<BlockValue>[];
  /** The index of the later one. */
  readonly place: number;
}

export class TwinSearch {
  /** Of the products that start from zero, whose tiles are their sums. */
  readonly sums: Pair<Definition>[] = [];
  /** By a statement's index. */
  readonly found: (Twins | undefined)[];
  private readonly fromZero = new Set<Operation>();

  /** The registers of `fixed` must be written where they are now. */
  constructor(
    readonly block: Block,
    products: readonly Product[],
    private readonly defUse: DefUse,
    private readonly ssa: Ssa,
    private readonly fixed: ReadonlySet<Operand>,
  ) {
    this.found = block.statements.map(() => undefined);
    for (const { instruction, index } of products) this.addProduct(instruction, index);
    const pending = [...this.sums];
    for (const values of pending) this.pairReaders(values, pending);
  }

  valueOf(register: Register, index: number): BlockValue {
    return this.defUse.definitionInBlock(register, { block: this.block, index }) ?? register;
  }

  /** The twins that compute these two values, if any do. */
  computing(first: BlockValue, second: BlockValue): Twins | undefined {
    const twins = first.kind === "definition" ? this.found[first.index] : undefined;
    return twins?.members[0] === first && twins.members[1] === second ? twins : undefined;
  }

  /** Those in the block, in order. */
  readersOf(value: BlockValue): readonly Use[] {
    return this.defUse.usesOf(registerOf(value)).slice(...this.rangeOfReaders(value));
  }

  /** The block's next write of its register. */
  overwriting(value: BlockValue): Definition | undefined {
    const definitions = this.defUse.definitionsOf(registerOf(value));
    if (definitions[definitions.length - 1] === value) return undefined;
    const next = definitions.at(countBefore(definitions, this.after(value)));
    return next?.block === this.block ? next : undefined;
  }

  /** Whether anything may see the value but its readers: another block, a guarded write, or the next iteration. */
  mayEscape(value: BlockValue): boolean {
    const next = this.overwriting(value);
    if (next) return next.statement.guard !== undefined;
    const register = registerOf(value);
    const uses = this.defUse.usesOf(register);
    const first = this.overwriting(register);
    if (!first || first.statement.guard || this.defUse.isReturned(register)) return true;
    return uses.some(({ block, index }) => block !== this.block || index <= first.index);
  }

  /** Among the uses of its register. */
  private rangeOfReaders(value: BlockValue): [start: number, end: number] {
    const { block } = this;
    const uses = this.defUse.usesOf(registerOf(value));
    const index = (this.overwriting(value)?.index ?? block.statements.length) + 1;
    return [countBefore(uses, this.after(value)), countBefore(uses, { block, index })];
  }

  private isPrivate(value: BlockValue): value is Definition {
    if (value.kind !== "definition" || this.found[value.index]) return false;
    const [start, end] = this.rangeOfReaders(value);
    return end - start === 1 && !this.mayEscape(value);
  }

  private after(value: BlockValue): Point {
    return { block: this.block, index: value.kind === "definition" ? value.index + 1 : 0 };
  }

  private addProduct(product: Instruction, index: number): void {
    const { c, d } = sumsOf(product);
    const isZero = (addend: Operand): boolean => {
      const origin = this.ssa.originOf(addend, { block: this.block, index });
      if (origin?.kind === "definition") return this.fromZero.has(origin.statement);
      return origin?.kind !== "phi" && isZeroConstant(origin);
    };
    if (d.length !== 4 || !d.every(isWord) || !c.every(isZero)) return;
    this.fromZero.add(product);
    const sums = d.map((register) => this.valueOf(register, index + 1) as Definition);
    if (new Set(d).size === d.length) this.sums.push([at(sums, 0), at(sums, 2)], [at(sums, 1), at(sums, 3)]);
  }

  private pairReaders([first, second]: Pair<Definition>, pending: Pair<Definition>[]): void {
    const [firsts, seconds] = [this.readersOf(first), this.readersOf(second)];
    if (firsts.length !== seconds.length) return;
    firsts.forEach((reader, index) => {
      const other = at(seconds, index);
      if (placeIn(reader, first) !== placeIn(other, second)) return;
      const twins = this.pair(reader, other);
      if (!twins) return;
      pending.push(twins.members);
      this.pairSources(twins);
    });
  }

  /** What computes an operand for these twins alone joins them, such as a product of two scales. */
  private pairSources(start: Twins): void {
    const pending = [start];
    for (const { sources } of pending) {
      for (const [first, second] of sources) {
        const twins = first !== second && this.isPrivate(first) && this.isPrivate(second) && this.pair(first, second);
        if (twins) pending.push(twins);
      }
    }
  }

  private pair(first: Use, second: Use): Twins | undefined {
    if (first.index === second.index || this.found[first.index] || this.found[second.index]) return undefined;
    const [a, b] = [first.statement, second.statement];
    if (!this.isElementwise(a) || !this.isElementwise(b) || a.mnemonic !== b.mnemonic) return undefined;
    const sources: Pair<BlockValue>[] = [];
    for (let position = 0; position < a.sources.length; position++) {
      const [one, other] = [at(a.sources, position), at(b.sources, position)];
      if (!areAlike(one, other)) return undefined;
      const [upper, lower] = [bare(one), bare(other)];
      if (isWord(upper) && isWord(lower))
        sources.push([this.valueOf(upper, first.index), this.valueOf(lower, second.index)]);
    }
    const members = [this.twinAt(a, first.index), this.twinAt(b, second.index)] as const;
    const twins = { members, sources, place: Math.max(first.index, second.index) };
    return (this.found[first.index] = this.found[second.index] = twins);
  }

  private twinAt({ destinations }: Instruction, index: number): Twin {
    return this.valueOf(destinations[0] as Register, index + 1) as Twin;
  }

  private isElementwise(statement: Operation): statement is Instruction {
    if (statement.kind !== "instruction" || statement.guard || !isArithmetic(statement)) return false;
    const { destinations } = statement;
    return destinations.length === 1 && destinations.every((each) => isWord(each) && !this.fixed.has(each));
  }
}

export function registerOf(value: BlockValue): Register {
  return value.kind === "register" ? value : (value.location as Register);
}

/** Without its minus sign. */
export function bare(operand: Operand): Operand {
  return operand.kind === "negated" ? operand.operand : operand;
}

function isWord(operand: Operand): operand is Register {
  return operand.kind === "register" && operand.type.bits === 32;
}

function placeIn({ statement }: Use, value: Definition): number {
  return statement.kind === "instruction" ? statement.sources.findIndex((each) => bare(each) === value.location) : -1;
}

/** Two words, or one constant. */
export function areAlike(a: Operand, b: Operand): boolean {
  if (a.kind === "negated") return b.kind === "negated" && areAlike(a.operand, b.operand);
  if (a.kind === "integer") return b.kind === "integer" && a.value === b.value;
  if (a.kind === "float") return b.kind === "float" && a.width === b.width && a.bits === b.bits;
  return a.kind === "sink" ? b.kind === "sink" : isWord(a) && isWord(b);
}
