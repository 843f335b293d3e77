// Where each register of a function is written and read. A register may be written many times; `analysis/ssa.ts` tells
// which of the writes a read sees.
import type { Operand, PtxFunction, Register, Variable } from "../../ptx-frontend/index.js";
import { at } from "../../support/collections.js";
import { type Block, comparePoints, type Point } from "./cfg.js";
import { forEachMention, forEachRegister } from "./operands.js";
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

/** The end of a linked list of mentions. */
const END = -1;

/**
 * Lowering asks little of most registers, and an object for each mention would add a tenth to its time. So the mentions
 * are linked lists of numbers, which become objects when they are asked for.
 */
class Chains {
  lastWrite = END;
  lastRead = END;
  writeCount = 0;
  isResult = false;
  definitions: readonly Definition[] | undefined;
  uses: readonly Use[] | undefined;

  constructor(readonly register: Register) {}
}

/** Both kinds of list are in reverse postorder, with an entry for each operand that names the register. */
export class DefUse {
  private known: RegisterMap<Chains> | undefined;
  /** Three numbers for each mention: its block's order, its index there, and where its list goes on. */
  private mentions = new Int32Array(0);

  constructor(
    private readonly source: PtxFunction,
    private readonly blocks: readonly Block[],
  ) {}

  get unusedIndex(): number {
    return (this.known ?? this.build()).unusedIndex;
  }

  definitionsOf(location: Register): readonly Definition[] {
    const chains = this.chainsOf(location);
    return (chains.definitions ??= this.listFrom(chains.lastWrite, location));
  }

  usesOf(register: Register): readonly Use[] {
    const chains = this.chainsOf(register);
    return (chains.uses ??= this.listFrom(chains.lastRead, register));
  }

  /** A parameter's value counts as one write. */
  isWrittenOnce(register: Register): boolean {
    return this.chainsOf(register).writeCount === 1;
  }

  isReturned(register: Register): boolean {
    return this.chainsOf(register).isResult;
  }

  /** Whether anything may read what is written to a destination. */
  isRead(destination: Operand): boolean {
    if (destination.kind !== "register") return destination.kind !== "sink";
    const chains = this.chainsOf(destination);
    return chains.lastRead !== END || chains.isResult;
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

  /** Whether it is written once, and a read at `point` always sees that write. */
  isFixedAt(register: Register, point: Point): boolean {
    return this.isWrittenOnce(register) && this.certainDefinition(register, point) !== undefined;
  }

  /** Visits each register that is named, with the times of its first and last mention. `starts` has each block's, by order. */
  forEachSpan(starts: readonly number[], visit: (register: Register, first: number, last: number) => void): void {
    const all = this.known ?? this.build();
    const { mentions } = this;
    all.forEach(({ register, lastWrite, lastRead }) => {
      let first = END;
      let last = END;
      for (let list = 0; list < 2; list++) {
        for (let next = list ? lastRead : lastWrite; next !== END; next = mentions[next + 2] ?? END) {
          const time = (starts[mentions[next] ?? 0] ?? 0) + (mentions[next + 1] ?? 0);
          if (first === END || time < first) first = time;
          if (time > last) last = time;
        }
      }
      if (first !== END) visit(register, first, last);
    });
  }

  private chainsOf(register: Register): Chains {
    const all = this.known ?? this.build();
    let chains = all.get(register);
    if (!chains) all.set(register, (chains = new Chains(register)));
    return chains;
  }

  private build(): RegisterMap<Chains> {
    const { source, blocks } = this;
    const statements = blocks.reduce((sum, block) => sum + block.statements.length, 0);
    // Most statements write a register of their own, and have three mentions or fewer.
    const all = (this.known = new RegisterMap<Chains>(statements));
    this.mentions = new Int32Array(9 * statements);
    for (const param of source.params) forEachRegister(param, (register) => this.chainsOf(register).writeCount++);
    for (const result of source.results)
      forEachRegister(result, (register) => (this.chainsOf(register).isResult = true));
    let order: number;
    let index: number;
    let used = 0;
    const link = (previous: number): number => {
      if (used === this.mentions.length) this.grow();
      const { mentions } = this;
      mentions[used++] = order;
      mentions[used++] = index;
      mentions[used++] = previous;
      return used - 3;
    };
    const read = (register: Register): void => {
      const chains = this.chainsOf(register);
      chains.lastRead = link(chains.lastRead);
    };
    const write = (register: Register): void => {
      const chains = this.chainsOf(register);
      chains.lastWrite = link(chains.lastWrite);
      chains.writeCount++;
    };
    for (const block of blocks) {
      order = block.order;
      index = 0;
      for (const statement of block.statements) {
        forEachMention(statement, read, write);
        index++;
      }
    }
    return all;
  }

  private grow(): void {
    const larger = new Int32Array(2 * this.mentions.length);
    larger.set(this.mentions);
    this.mentions = larger;
  }

  /** Uses get the shape of definitions too, since V8 is slow where it meets many shapes. */
  private listFrom(last: number, location: Register): Definition[] {
    const { mentions, blocks } = this;
    let count = 0;
    for (let next = last; next !== END; next = mentions[next + 2] ?? END) count++;
    const list = new Array<Definition>(count);
    for (let next = last; next !== END; next = mentions[next + 2] ?? END) {
      const block = at(blocks, mentions[next] ?? END);
      const index = mentions[next + 1] ?? END;
      list[--count] = { kind: "definition", location, statement: at(block.statements, index), block, index };
    }
    return list;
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
